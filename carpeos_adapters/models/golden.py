"""A small model-written corpus that ships with the package, and the score of any extractor on it, through the gate.

It shows whether an extractor is wired up and sane. It is no measure of quality: the rules were written to pass it.
"""

import json
from collections.abc import Sequence
from importlib.resources import files

import attrs

from carpeos.app.form import preview
from carpeos.domain.candidate import Exchange, Finding
from carpeos.ports import Extractor


@attrs.frozen(kw_only=True)
class Case:
    id: str
    text: str
    previous: str | None = None
    says: tuple[str, ...] = attrs.field(default=(), converter=tuple)
    """Words that the promoted statements must hold. With none, nothing may be promoted."""
    omits: tuple[str, ...] = attrs.field(default=(), converter=tuple)


@attrs.frozen(kw_only=True)
class Miss:
    case: Case
    problem: str


@attrs.frozen(kw_only=True)
class GoldenScore:
    policy: str
    cases: int
    precision: float
    recall: float
    misses: tuple[Miss, ...]


def golden_cases() -> list[Case]:
    lines = files(__package__).joinpath("golden.jsonl").read_text(encoding="utf-8").splitlines()
    return [Case(**json.loads(line)) for line in lines]


def score_extractor(extractor: Extractor, cases: Sequence[Case] | None = None) -> GoldenScore:
    """Stores nothing. Raises ModelUnavailable when the extractor does."""
    cases = golden_cases() if cases is None else cases
    answers = preview(extractor, [Exchange(case.text, case.previous) for case in cases])
    problems = [_problem(case, findings) for case, findings in zip(cases, answers, strict=True)]
    right = sum(bool(case.says) and not problem for case, problem in zip(cases, problems, strict=True))
    return GoldenScore(
        policy=extractor.policy.name,
        cases=len(cases),
        precision=right / max(sum(bool(_promoted(findings)) for findings in answers), 1),
        recall=right / max(sum(bool(case.says) for case in cases), 1),
        misses=tuple(Miss(case=case, problem=found) for case, found in zip(cases, problems, strict=True) if found),
    )


def _promoted(findings: Sequence[Finding] | None) -> str:
    return " ".join(finding.statement for finding in findings or () if finding.verdict == "promote").casefold()


def _problem(case: Case, findings: Sequence[Finding] | None) -> str | None:
    promoted = _promoted(findings)
    if findings is None:
        return "not answered"
    if bool(promoted) != bool(case.says):
        return "wrongly promoted" if promoted else "not promoted"
    if lost := [word for word in case.says if word.casefold() not in promoted]:
        return f"lost {lost[0]!r}"
    return next((f"kept {word!r}" for word in case.omits if word.casefold() in promoted), None)
