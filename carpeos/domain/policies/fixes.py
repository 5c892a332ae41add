"""Finds in a session's turns the errors that were fixed: what failed, what was tried in vain, and what helped."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile

import attrs

from carpeos.domain.evidence import Evidence
from carpeos.domain.policies.error_messages import Message, likeness, messages_in
from carpeos.domain.policies.failures import only_looks
from carpeos.domain.regexes import lazy_regex
from carpeos.domain.tool_record import Command, Edit, tool_record_in

WINDOW = 50
"""How many turns after a failure its fix may come."""
_MOST_PROMPTS = 2
_COMMANDS_TO_ANOTHER_WAY = 4
_NOTE_LENGTH, _MOST_READ = 450, 4000

_QUOTED = lazy_regex(r"""'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_TRIMMINGS = lazy_regex(
    rf"\s*(?:\d?>&\d|\d?> ?/dev/null|\| *(?:head|tail|grep|tee)\b(?:{_QUOTED.pattern}|[^|;&)\n])*|\|\| *true)"
)
_SUBCOMMANDS = lazy_regex(r"(?:(?:run|exec|compose|-m|pr|--) )*(?:[a-z][\w:-]*(?= |$))?")
_CHECKS = lazy_regex(r"test|lint|build|check|\b(?:vet|tsc|mypy|ruff|jest|rspec|clippy|fmt)\b")
_LOOKS_INTO_IT = lazy_regex(r"(?i)\blet(?: me|'s) (?:\w+ )?(?:check|look|see|read|examine|understand|run|dig|find)\b")
_WRAPPERS = lazy_regex(r"^(?:\w+=\S*\s+|sudo\s+|time\s+|timeout \d+\s+|export\s.*)+| -C \S+")
_INTERPRETER = lazy_regex(r"^\S*\b(?:(?:ba|z)?sh|python[\d.]*|node|ruby|perl|php) (?=\S+\.\w+(?: |$))")
_SENTENCE_END = lazy_regex(r"(?<=[^\d][.!?])\s+|(?<=[。！？])|\n+")
_BULLET = lazy_regex(r"^\s*(?:[-*#]+|\d+\.) ")
_EXPLAINS = lazy_regex(
    r"(?i)because|\bcause|the (?:issue|problem|reason|fix)\b|instead|needs? to|requires?|must|has to|wants|missing"
    r"|(?:does|do|is|ca)(?:n't|n?not| not)|\bfixed\b|resolved|workaround|found it|原因|修正|원인|때문|修复"
)
_CLAIMS_A_FIX = lazy_regex(r"(?i)\b(?:fixed|resolved|root cause|the (?:issue|problem|fix) was|now passes|works now)\b")


@attrs.frozen(slots=False)
class Step:
    turn: Evidence

    @cached_property
    def command(self) -> Command | None:
        return record if isinstance(record := tool_record_in(self.turn), Command) else None

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return record.paths if isinstance(record := tool_record_in(self.turn), Edit) else ()

    @cached_property
    def errors(self) -> list[Message]:
        return messages_in(self.command.output) if self.command else []

    @cached_property
    def line(self) -> str:
        """The command, without what only trims its output."""
        return " ".join(_TRIMMINGS.sub("", self.command.command).replace("\\\n", "").split()) if self.command else ""

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w[\w.-]{2,}", self.line))

    @cached_property
    def tasks(self) -> set[tuple[str, ...]]:
        """Each program that it runs, with its subcommands: `go test`, `npm run build`."""
        tasks = set()
        for part in re.split(r"[|;&\n(]", _QUOTED.sub("_", self.line)):
            program, *arguments = _INTERPRETER.sub("", _WRAPPERS.sub("", part.strip())).split() or [""]
            if program and not only_looks(part, git_too=False):
                name = program.rpartition("/")[2]
                # A checker's arguments are folders and files.
                verbs = None if _CHECKS.search(name) else _SUBCOMMANDS.match(" ".join(arguments))
                tasks.add((name, *(verbs[0].split() if verbs else ())))
        return tasks

    @property
    def is_in_source(self) -> bool:
        """Its error lies in the project's code, and not in the command or its surroundings."""
        return any(error.is_in_source or error.is_routine for error in self.errors[:1])

    @property
    def worked(self) -> bool:
        return bool(self.command and not self.command.failed)

    @property
    def failed(self) -> bool:
        return bool(self.command and self.command.failed)

    @property
    def said(self) -> str:
        return self.turn.text if self.turn.speaker == "assistant" else ""


@attrs.frozen
class Fix:
    failure: Step
    errors: Sequence[Message]
    """Those of its messages that went away."""
    last_failure: Step
    in_vain: Sequence[Step]
    """Commands that failed, and what was done before the same error came again."""
    remedy: Sequence[Step]
    """Edits and commands, without a rerun of the one that failed."""
    note: str
    """What the assistant said of it."""
    steps: Sequence[Step]
    """All that it was made from."""


def fixes_in(turns: Sequence[Evidence]) -> Iterator[Fix]:
    """`turns` are one session's, in order. An error that comes again before its fix belongs to the first failure."""
    steps, explained = [Step(turn) for turn in turns], set[str]()
    for at, failure in enumerate(steps):
        if failure.turn.id in explained or not failure.errors:
            continue
        after = _window(failure, steps[at + 1 : at + 1 + WINDOW])
        if (end := _end_of(failure, after)) is not None:
            again = [n for n, step in enumerate(after[:end]) if _repeats(failure, step)]
            # A probe that failed on the way is a part of this lesson, and no lesson of its own.
            tasks = failure.tasks | after[end].tasks
            probes = [step for step in after[:end] if step.failed and not step.tasks & tasks and _is_near(step, tasks)]
            explained.update(step.turn.id for step in (*probes, *(after[n] for n in again)))
            if fix := _fix(failure, after, again, end):
                yield fix


def _window(failure: Step, after: Sequence[Step]) -> list[Step]:
    """What happened in another project is no part of the lesson, and after a few prompts the work has moved on."""
    here = failure.turn.place and failure.turn.place.path
    steps = [step for step in after if step.turn.place and step.turn.place.path == here]
    prompts = [n for n, step in enumerate(steps) if step.turn.speaker == "human"]
    return steps[: prompts[_MOST_PROMPTS]] if len(prompts) > _MOST_PROMPTS else steps


def _end_of(failure: Step, after: Sequence[Step]) -> int | None:
    """The step that shows the error to be gone. The surest sign is looked for first."""
    if (end := _passing_run(failure, after)) is not None:
        return end
    start = max((n + 1 for n, step in enumerate(after) if _repeats(failure, step)), default=0)
    signs = (sign(failure, after[start:]) for sign in (_another_way, _claimed_fix))
    return next((start + end for end in signs if end is not None), None)


def _passing_run(failure: Step, after: Sequence[Step]) -> int | None:
    # Another test may pass while this one still fails, so a fix comes after the reruns that fail alike.
    start = 0
    for n, step in enumerate(after):
        if failure.is_in_source and step.line == failure.line:
            if not _repeats(failure, step):
                break
            start = n + 1
    for n, step in enumerate(after[start:], start):
        if step.worked and step.tasks & failure.tasks:
            is_soon = sum(bool(each.command) for each in after[:n]) < _COMMANDS_TO_ANOTHER_WAY
            is_the_same = is_soon or 2 * len(step.words & failure.words) > len(failure.words | step.words)
            if _is_a_change(failure, after[start : n + 1]) if failure.is_in_source else is_the_same:
                return n
    return None


def _another_way(failure: Step, after: Sequence[Step]) -> int | None:
    """One of the next commands does the same job. Such a way often takes two, as a fetch and a checkout do."""
    commands = [n for n, step in enumerate(after) if step.command][:_COMMANDS_TO_ANOTHER_WAY]
    ways = [n for n in commands if after[n].worked and _is_related(failure, after[: n + 1])]
    if failure.is_in_source:
        return next((n for n in ways if _is_a_change(failure, after[: n + 1])), None)
    further = (n for n in commands if after[n].is_in_source and _gets_further(failure, after[: n + 1]))
    return ways[:2][-1] if ways else next(further, None)


def _claimed_fix(failure: Step, after: Sequence[Step]) -> int | None:
    """Something was changed, nothing failed, and the assistant says that this is fixed."""
    subject = _terms(" ".join(error.line for error in failure.errors))
    for n, step in enumerate(takewhile(lambda each: not each.failed, after)):
        is_on_topic = any(subject & _terms(each.said) for each in after[: n + 1])
        if _CLAIMS_A_FIX.search(step.said) and is_on_topic and any(each.paths or each.worked for each in after[:n]):
            return n
    return None


def _repeats(failure: Step, step: Step) -> bool:
    return likeness(failure.errors[:1], step.errors) > 0


def _is_a_change(failure: Step, steps: Sequence[Step]) -> bool:
    """Whether something can have mended an error in the source. Running other tests does not."""
    is_mended = any(step.paths or (step.worked and not step.tasks & failure.tasks) for step in steps[:-1])
    return is_mended or any(_EXPLAINS.search(step.said) for step in steps) or _is_wrapped(failure, steps[-1])


def _is_wrapped(failure: Step, step: Step) -> bool:
    """The same command with more to it, such as a variable or a flag."""
    return set(failure.line.split()) < set(step.line.split())


def _is_related(failure: Step, steps: Sequence[Step]) -> bool:
    """Whether the last step is another try at what failed. Running the same program alone does not show that."""
    *before, step = steps
    programs, shared = {task[0] for task in failure.tasks}, failure.words & step.words
    if _is_near(step, failure.tasks):
        is_explained = any(_EXPLAINS.search(each.said) for each in before)
        return is_explained or bool(shared - programs - {"run"})
    is_announced = bool(before and "instead" in before[-1].said)
    is_a_like_check = failure.is_in_source and any(map(_CHECKS.fullmatch, shared))
    return is_announced or is_a_like_check or bool(programs & shared) or 2 * len(shared) >= len(failure.words) > 0


def _is_near(step: Step, tasks: set[tuple[str, ...]]) -> bool:
    return any(own[0] == other[0] for own in step.tasks for other in tasks)


def _fix(failure: Step, after: Sequence[Step], again: Sequence[int], end: int) -> Fix | None:
    start = again[-1] + 1 if again else 0
    last_try = after[start : end + 1]
    further = next((n for n in range(len(last_try)) if _gets_further(failure, last_try[: n + 1])), None)
    last_try = last_try if further is None else last_try[: further + 1]
    done = [step for step in last_try if step.paths or (step.worked and step.line != failure.line)]
    if further is not None and last_try[-1].line != failure.line:
        done.append(last_try[-1])
    remedy = _deeds(failure, done) or [step for step in done if step.tasks & failure.tasks]
    closing = [step for step in after[end + 1 : end + 2] if further is None and step.said]
    note = _note(last_try, closing, failure, remedy) or _note(after[:start], (), failure, remedy)
    # Code that was half written and then finished teaches nothing, and nor does a second run that merely passed.
    is_routine = all(each.is_routine for each in failure.errors) and not _EXPLAINS.search(note)
    if not remedy or (is_routine and any(step.paths for step in remedy)):
        return None
    tasks, mended = failure.tasks | after[end].tasks, {path for step in remedy for path in step.paths}
    tried = [
        step
        for n, step in enumerate(after[: start + len(last_try) - 1])
        if (not set(step.paths) <= mended if step.paths else step.line != failure.line)
        and (_is_near(step, tasks) if step.failed else n < start and (step.paths or step.worked))
    ]
    last_failure = after[start - 1] if start else failure
    gone = [error for error in failure.errors if not likeness([error], last_try[-1].errors)]
    return Fix(
        failure, gone, last_failure, _deeds(failure, tried), remedy, note, [failure, *after[: end + 1], *closing]
    )


def _gets_further(failure: Step, steps: Sequence[Step]) -> bool:
    """Whether the last step fails in a way that shows this error to be gone. What follows mends the next."""
    *before, step = steps
    if not (step.failed and step.tasks & failure.tasks):
        return False
    if step.line == failure.line:
        return any(each.paths or each.worked for each in before)
    return not failure.is_in_source and (step.is_in_source or not step.errors)


def _deeds(failure: Step, steps: Sequence[Step]) -> list[Step]:
    """Without looks, and without the runs that only check an edit."""
    has_edits = any(step.paths for step in steps)

    def is_a_check(step: Step) -> bool:
        checks = all(task in failure.tasks or _CHECKS.search(" ".join(task)) for task in step.tasks)
        return has_edits and checks and failure.is_in_source and not _is_wrapped(failure, step)

    return [step for step in steps if step.paths or not (only_looks(step.line) or is_a_check(step))]


def _note(during: Sequence[Step], closing: Sequence[Step], failure: Step, remedy: Sequence[Step]) -> str:
    """The sentences that explain most, in their order. Of a closing reply, only those about this error."""
    subject = _terms(" ".join(word for each in failure.errors for word in (*each.words, *each.rules)))
    terms = subject | _terms(" ".join(step.line for step in remedy))

    def weight(sentence: str) -> int:
        marks = 2 * bool(_EXPLAINS.search(sentence)) + min(sentence.count("`") // 2, 2)
        return max(0, marks + min(len(terms & _terms(sentence)), 2) - 2 * bool(_LOOKS_INTO_IT.search(sentence)))

    is_brief = all(len(step.said) < _NOTE_LENGTH and _CLAIMS_A_FIX.search(step.said) for step in closing)
    is_all_there_is = is_brief and any(step.paths for step in remedy)
    on_topic = (each for each in _sentences(closing) if is_all_there_is or len(subject & _terms(each)) > 1 - is_brief)
    sentences = list(dict.fromkeys([*_sentences(during), *on_topic]))
    chosen, room = set[str](), _NOTE_LENGTH
    for sentence in sorted(filter(weight, sentences), key=weight, reverse=True):
        is_repeat = any(len(_terms(sentence) & _terms(each)) > len(_terms(sentence)) * 0.7 for each in chosen)
        if len(sentence) < room and not is_repeat:
            chosen.add(sentence)
            room -= len(sentence) + 2
    return " ".join(each if each[-1] in ".!?。" else f"{each}." for each in sentences if each in chosen)


def _sentences(steps: Sequence[Step]) -> list[str]:
    parts = (each for step in steps for each in _SENTENCE_END.split(step.said[:_MOST_READ]))
    plain = (_BULLET.sub("", each.replace("**", "")).strip(" :") for each in parts)
    return [each for each in plain if " " in each or not each.isascii()]


def _terms(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
