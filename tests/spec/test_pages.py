import re
from collections import Counter

import attrs

from carpeos.conformance import Adapters, checks
from tests.spec.vectors import SPEC

STATED = [
    number
    for page in sorted(SPEC.glob("*.md"))
    for number in re.findall(r"^- \*\*([A-Z]+-\d+)\*\*", page.read_text(encoding="utf-8"), re.MULTILINE)
]
AREAS = {number.partition("-")[0] for number in STATED}


def cited_in(folder, pattern):
    text = "\n".join(path.read_text(encoding="utf-8") for path in folder.rglob(pattern))
    return set(re.findall(rf"\b(?:{'|'.join(AREAS)})-\d+\b", text))


def test_no_number_is_used_twice():
    assert [number for number, count in Counter(STATED).items() if count > 1] == []


def test_every_requirement_that_is_cited_exists():
    cited = cited_in(SPEC, "*.*") | cited_in(SPEC.parent / "carpeos", "*.py") | cited_in(SPEC.parent / "docs", "*.md")
    assert len(cited) > 50
    assert cited <= set(STATED)


def test_the_suite_checks_every_requirement_of_the_ports_and_names_no_unknown_one():
    everything = Adapters(**dict.fromkeys(attrs.fields_dict(Adapters), object))
    checked = {number for check in checks(everything) for number in check.requirements}
    assert cited_in(SPEC, "ports.md") - {"POLICY-3"} <= checked <= set(STATED)
