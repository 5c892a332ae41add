"""Words a fix as a lesson, in at most four short lines."""

from collections.abc import Iterator, Sequence

import attrs

from carpeos.domain.evidence import Evidence
from carpeos.domain.lesson import NOTE, Lesson
from carpeos.domain.policies.discretion import has_any, is_in_confidence, private_names
from carpeos.domain.policies.fixes import Fix, Step, fixes_in
from carpeos.domain.shortening import shortened
from carpeos.domain.tool_record import place_of
from carpeos.domain.turn import Place

_FAILED_COMMAND, _ERROR, _IN_VAIN, _REMEDY = 120, 200, 220, 480
_MOST_PATHS, _MOST_COMMANDS = 3, 3
_LONGEST_READ = 6000


def lessons_in(turns: Sequence[Evidence]) -> Iterator[Lesson]:
    """`turns` are one session's, in order."""
    fixes = list(fixes_in(turns))
    prompts = [turn for turn in turns if turn.speaker == "human"] if fixes else []
    names = private_names(each.text[:_LONGEST_READ] for each in prompts)
    for fix in fixes:
        has_note = fix.note and not (has_any(names, fix.note) or _answers_a_confidence(fix, prompts))
        failure = fix.failure.turn
        yield Lesson(
            statement=_statement(fix) + (f"{NOTE}{fix.note}" if has_note else ""),
            errors=tuple(message.line for message in fix.errors),
            edited=_paths(fix.remedy),
            source=attrs.evolve(failure.cite(fix.failure.errors[0].line), speaker="assistant", name=None),
            evidence_ids=tuple(step.turn.evidence_id for step in fix.steps if step.turn.speaker != "human"),
            places=tuple(dict.fromkeys(_places(fix.steps))),
            said_at=failure.said_at,
            tried_from=fix.last_failure.turn.said_at,
            fixed_at=fix.remedy[-1].turn.said_at,
            recorded_at=failure.recorded_at,
        )


def _places(steps: Sequence[Step]) -> Iterator[Place]:
    for step in steps:
        if place := step.turn.place:
            yield from (place, *(place_of(path, place) for path in step.paths))


def _answers_a_confidence(fix: Fix, prompts: Sequence[Evidence]) -> bool:
    earlier = [each for each in prompts if each.said_at <= fix.failure.turn.said_at]
    during = [step.turn for step in fix.steps if step.turn.speaker == "human"]
    return any(is_in_confidence(each.text[:_LONGEST_READ]) for each in (*earlier[-1:], *during))


def _statement(fix: Fix) -> str:
    lines = [
        f"`{shortened(fix.failure.line, _FAILED_COMMAND)}` failed: {shortened(fix.failure.errors[0].line, _ERROR)}",
        fix.in_vain and f"Tried in vain: {_deeds(fix.in_vain, _IN_VAIN)}",
        f"What worked: {_deeds(fix.remedy, _REMEDY)}",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _deeds(steps: Sequence[Step], room: int) -> str:
    """The last commands count most: the first ones after an error often only look into it."""
    paths = _paths(steps)
    more = f" and {len(paths) - _MOST_PATHS} more" if len(paths) > _MOST_PATHS else ""
    edits = [f"edited {shortened(', '.join(paths[:_MOST_PATHS]), room // 2)}{more}"] if paths else []
    commands = list(dict.fromkeys(step.line for step in steps if step.command))[-_MOST_COMMANDS:]
    room -= len("".join(edits))
    shown = {}
    # What a short command leaves of its share goes to the longer ones.
    for left, command in zip(range(len(commands), 0, -1), sorted(commands, key=len), strict=True):
        shown[command] = shortened(command, room // left)
        room -= len(shown[command])
    return "; ".join([*edits, *(f"`{shown[command]}`" for command in commands)])


def _paths(steps: Sequence[Step]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for step in steps for path in step.paths))
