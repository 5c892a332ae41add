"""From a file's text to statements that stand alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.domain.turn import Place
from carpeos_adapters.rule_files.followed import Listed
from carpeos_adapters.rule_files.names import folder_ruled_by, layout_of
from carpeos_adapters.rule_files.reading import read_rule_file
from carpeos_adapters.rule_files.statements import lines_in
from tests.rule_files.support import write

GUIDE = """\
# Shop

This file provides guidance to agents that work here.

## Rules

- Use Jest for tests.
- Prices are integers,
  in cents.
  - Round half up.

## Never

- Edit files in `vendor/`

## Commands

```bash
# Run everything
pnpm test
pnpm lint \\
  --fix   # tidy up
```

```
src/
  main.ts
```

## Layout

| Folder | Holds |
| --- | --- |
| `src/api` | Handlers |

Before you commit:

1. Run the linter.

<!-- Never read this. -->
<important>
Keep the log short.
Answer in English.
</important>

See @docs/style.md
"""
STATEMENTS = {
    7: "Use Jest for tests.",
    8: "Prices are integers, in cents.",
    10: "Prices are integers, in cents: Round half up.",
    14: "Never: Edit files in `vendor/`",
    20: "Commands: `pnpm test` (Run everything)",
    21: "Commands: `pnpm lint --fix` (tidy up)",
    34: "Layout: Folder: `src/api`; Holds: Handlers",
    38: "Layout > Before you commit: Run the linter.",
    42: "Layout: Keep the log short.",
    43: "Layout: Answer in English.",
    46: "Layout: See @docs/style.md",
}


def read(folder, path, text):
    write(folder, path, text)
    return read_rule_file(Listed(place=Place(path=str(folder.resolve())), path=path))


def said(file):
    return {line.number: line.statement for line in file.lines}


@pytest.mark.parametrize(
    "saved",
    [
        GUIDE.encode(),
        GUIDE.encode("utf-8-sig"),
        GUIDE.encode("utf-16"),
        GUIDE.replace("\n", "\r\n").encode(),
        GUIDE.replace("\n", "\r").encode(),
        GUIDE.replace("- Use", "• Use").replace("## Never", "##Never").encode(),
        GUIDE.replace("- Use Jest", "-\u00a0Use\u00a0Jest").encode(),
        GUIDE.replace("\n", "  \n").encode(),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "cr", "typed", "no-break spaces", "trailing spaces"],
)
def test_each_rule_is_cited_and_has_its_context(tmp_path, saved):
    file = read(tmp_path, "CLAUDE.md", saved)
    assert said(file) == STATEMENTS
    assert file.includes == ("docs/style.md",)


def test_a_file_in_another_encoding_is_refused_by_its_line(tmp_path):
    file = read(tmp_path, "CLAUDE.md", "# Rules\n- 日本語で書く\n".encode("shift_jis"))
    assert (file.lines, file.problem[:19]) == ((), "line 2 is not UTF-8")


def test_a_secret_is_masked(tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    assert token not in repr(read(tmp_path, "CLAUDE.md", f"- Push with the token {token}.\n"))


@pytest.mark.parametrize(
    ("text", "demand"),
    [
        ("## Don't\n- Use npm (it is slow)", "Never Use npm"),
        ("Things to avoid:\n- Moment.js", "Never Moment.js"),
        ("- ❌ Use npm", "Never Use npm"),
        ("## Never\n- Never use npm", "Never use npm"),
        ("## Avoid slow queries\n- Use joins", ""),
        ("## Alternatives\n- Use npm", ""),
        ("```sh\n$ npm ci\n```", "Use npm"),
    ],
)
def test_what_a_line_demands(text, demand):
    assert [each.demand for each in lines_in(text, "rules")] == [demand]


@pytest.mark.parametrize(
    ("front", "statement", "folder"),
    [
        ("globs: **/*.tsx,*.css\nalwaysApply: false", "Use hooks. (for **/*.tsx, *.css)", None),
        ('globs: ["web/src/**/*.{ts,tsx}", "web/*.js"]', "Use hooks. (for web/src/**/*.{ts,tsx}, web/*.js)", "web"),
        ("paths:\n  - api/**\n", "Use hooks. (for api/**)", "api"),
        ("description:\nglobs:\nalwaysApply: true", "Use hooks.", None),
        ("globs: web/**\nalwaysApply: true", "Use hooks.", None),
    ],
)
def test_globs_limit_a_rule(tmp_path, front, statement, folder):
    file = read(tmp_path, ".cursor/rules/ui.mdc", f"---\n{front}\n---\nUse hooks.\n")
    assert ([*said(file).values()], file.folder) == ([statement], folder)


RECORD = "# 3. Queue\n\n{}\n\n## Context\n\nKafka is big.\n\n## Decision\n\nWe use NATS.\n\n## Consequences\n\nFew.\n"


@pytest.mark.parametrize(
    ("status", "standing"),
    [
        ("## Status\n\nAccepted\n\nSupersedes [ADR 1](0001.md)", "active"),
        ("", "active"),
        ("## Status\n\nAccepted\n\nSuperceded by [ADR 7](0007.md)", "outdated"),
        ("## Status\n\n~~Accepted~~ Deprecated", "outdated"),
        ("* Status: superseded by ADR-7\n* Date: 2026-01-02", "outdated"),
        ("**Date:** 2026-01-02\n**Status:** Superseded", "outdated"),
        ("| Status | Date |\n| --- | --- |\n| Superseded | 2026-01-02 |", "outdated"),
        ("| Field | Value |\n| --- | --- |\n| Status | Superseded |", "outdated"),
        ("## Status: Superseded", "outdated"),
        ("> Superseded by [ADR 7](0007.md).", "outdated"),
        ("Status: Accepted, partially superseded by ADR 7", "active"),
        ("Status: Accepted\nSuperseded by: none", "active"),
        ("## Status\n\nProposed", None),
        ("Status: rejected", None),
    ],
)
def test_a_decision_record_gives_its_decision_with_its_status(status, standing):
    found = [(each.statement, each.standing) for each in lines_in(RECORD.format(status), "decision")]
    assert found == ([("Queue: We use NATS.", standing)] if standing else [])


def test_a_status_in_the_front_matter_and_an_outcome():
    text = (
        "---\nstatus: {}\n---\n# Queue\n## Decision Drivers\n* Cost\n"
        "## Decision Outcome\nChosen option: NATS.\n### Consequences\n* Good"
    )
    assert [each.statement for each in lines_in(text.format("accepted"), "decision")] == ["Queue: Chosen option: NATS."]
    assert [each.standing for each in lines_in(text.format('"superseded by 7"'), "decision")] == ["outdated"]


def test_a_log_of_several_decisions():
    text = (
        "# Decisions\n## ADR-1: Queue\n**Status**: Superseded\n\n**Decision**: Use Kafka.\n\n**Context**: None.\n"
        "## ADR-2: Queue again\n**Status**: Accepted\n**Decision**: Use NATS.\n"
    )
    found = [(each.statement, each.standing) for each in lines_in(text, "decision")]
    assert found == [("Queue: Use Kafka.", "outdated"), ("Queue again: Use NATS.", "active")]


def test_a_record_that_is_one_paragraph():
    found = lines_in("# Use NATS for the queue\n\nIt needs one process, and Kafka three.\n", "decision")
    assert [each.statement for each in found] == ["Use NATS for the queue"]


@pytest.mark.parametrize(
    ("path", "layout", "folder"),
    [
        ("CLAUDE.local.md", "rules", None),
        (".claude/CLAUDE.md", "rules", None),
        ("apps/web/GEMINI.md", "rules", "apps/web"),
        ("apps/web/.cursor/rules/ui/forms.mdc", "rules", "apps/web"),
        (".github/copilot-instructions.md", "rules", None),
        ("docs/adr/0001-queue.md", "decision", None),
        ("/home/dev/.claude/projects/-shop/memory/MEMORY.md", "notes", None),
        ("docs/adr/README.md", None, None),
        ("README.md", None, None),
    ],
)
def test_which_files_hold_rules(path, layout, folder):
    assert (layout_of(path), folder_ruled_by(path)) == (layout, folder)


PIECES = [
    "\n",
    "\n\n",
    "- ",
    "  ",
    "# ",
    "## Decision",
    "Status:",
    "```",
    "|",
    "---",
    "> ",
    "<!--",
    "-->",
    "Use x",
    ":",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["rules", "decision"]))
def test_any_text_gives_lines_that_are_in_it(text, layout):
    for line in lines_in(text, layout):
        assert line.quote.split("\n")[0].strip() in text.split("\n")[line.number - 1]
