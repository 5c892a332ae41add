"""`carpeos review`: the viewer's queue, in the terminal."""

import shutil
import sys
from collections import Counter

import click

from carpeos.app.filters import Filters
from carpeos.domain.record import Record
from carpeos.errors import InvalidInput, NotFound
from carpeos_cli.commands.forget import QUESTION, render_plan
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import one_line, plain
from carpeos_cli.parameters import filtered, limited
from carpeos_cli.render import quoted_speaker, render_counts, render_record, speaker_of
from carpeos_cli.results import emit_records
from carpeos_cli.viewer.reviewing import Action, actions_for, perform, rivals_of, waiting

_OTHER_KEYS = {"f": "Forget", "c": "Conversation", "j": "Skip", "k": "Back", "q": "Quit"}
_SYNONYMS = {"\r": "j", "\n": "j", " ": "j", "\x1b[B": "j", "\x1b[A": "k", "\x1b": "q"}
_TURN_CHARACTERS = 600


@click.command("review")
@click.option("--reversals", is_flag=True, help="Go through what was outdated by something you said later.")
@limited(0)
@filtered
@invoked
def command(invocation: Invocation, reversals: bool, limit: int | None, filters: Filters) -> None:
    """Settle what is held, drafted or in conflict, one key each.

    Without a terminal, or with --json, it lists the queue.
    """
    memory = invocation.memory
    queue = (memory.list(status="outdated", **filters) if reversals else waiting(memory, **filters))[:limit]
    if queue and invocation.is_interactive and sys.stdout.isatty() and not invocation.as_json:
        _Sitting(invocation, queue).run()
    else:
        further = "" if invocation.all_projects else " --all-projects looks further."
        emit_records(invocation, queue, f"Nothing waits for you.{further}")


class _Sitting:
    def __init__(self, invocation: Invocation, queue: list[Record]) -> None:
        self._invocation = invocation
        self._memory = invocation.memory
        self._queue = queue
        self._done: Counter[str] = Counter()

    def run(self) -> None:
        position, direction = 0, 1
        while position < len(self._queue):
            record = self._memory.get(self._queue[position].id)
            # A decision on one memory may settle others. Going back shows those too, so that a slip can be mended.
            if direction <= 0 or _is_unchanged(record, self._queue[position]):
                self._show(record, position)
                if (step := self._ask(record)) is None:
                    break
                direction = step
            position = max(0, position + direction)
        click.echo(f"\nDone: {render_counts(self._done)}.")

    def _show(self, record: Record, position: int) -> None:
        click.secho(f"\n── {position + 1} of {len(self._queue):,} {'─' * 40}", dim=True)
        click.echo(render_record(record, with_project=self._invocation.all_projects))
        if proposal := record.source.proposal:
            click.echo(_quoted(speaker_of(proposal), proposal.quote))
        if record.source.quote and record.source.quote.casefold() != record.statement.casefold():
            click.echo(_quoted(quoted_speaker(record), record.source.quote))
        for rival in map(self._memory.get, rivals_of(record)):
            click.secho("\nReplaced by" if record.status == "outdated" else "\nIn conflict with", fg="yellow")
            click.echo(render_record(rival))

    def _ask(self, record: Record) -> int | None:
        """How far to move in the queue; None to stop."""
        actions = {action.key: action for action in actions_for(record)}
        labels = {key: action.label for key, action in actions.items()} | _OTHER_KEYS
        menu = [f"{click.style(key, fg='cyan', bold=True)} {label.lower()}" for key, label in labels.items()]
        click.echo("\n" + "\n".join("   ".join(part) for part in (menu[: len(actions)], menu[len(actions) :]) if part))
        while True:
            key = _key()
            try:
                if key in actions:
                    return self._perform(actions[key], record)
                if key == "f":
                    return self._forget(record)
            except (InvalidInput, NotFound) as error:
                click.secho(one_line(str(error)), fg="red")
            if key == "c":
                self._show_conversation(record)
            elif key in ("j", "k", "q"):
                return {"j": 1, "k": -1}.get(key)

    def _perform(self, action: Action, record: Record) -> int:
        answers = {name: click.prompt(label, default="", show_default=False) for name, label in action.asks_for.items()}
        if action.name == "reword" and not answers["text"].strip():
            return 0
        done = perform(self._memory, record.id, action.name, answers)
        click.secho("\n".join([action.done, *done.remarks]), fg="green")
        self._done[action.name.replace("_", " ")] += 1
        return 0 if _is_unchanged(done.after, record) else 1

    def _forget(self, record: Record) -> int:
        from carpeos_adapters.home.forget import forget, plan_forgetting

        memory, sync = self._memory, self._invocation.sync
        plan = plan_forgetting(memory, sync, record.id)
        click.echo(f"\n{render_plan(plan)}")
        if not click.confirm(QUESTION):
            return 0
        click.echo("\n".join(map(plain, forget(memory, sync, plan).lines())))
        self._done["forget"] += 1
        return 1

    def _show_conversation(self, record: Record) -> None:
        click.echo()
        for turn in self._memory.conversation(record.id, around=2):
            click.secho(_quoted(speaker_of(turn.source), turn.source.quote), dim=turn.id != record.source.evidence_id)


def _quoted(speaker: str, quote: str) -> str:
    line = f"{speaker}: “{one_line(quote, _TURN_CHARACTERS)}”"
    return click.wrap_text(line, min(shutil.get_terminal_size().columns, 110), "  ", "    ")


def _is_unchanged(record: Record, before: Record) -> bool:
    return (record.status, record.conflicts_with) == (before.status, before.conflicts_with)


def _key() -> str:
    try:
        key = click.getchar()
    except EOFError:
        return "q"
    # Nothing at all means that the terminal has gone.
    return _SYNONYMS.get(key, key.lower()) if key else "q"
