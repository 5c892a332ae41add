"""`carpeos show`."""

import click

from carpeos.app.transcript import Transcript
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, plain
from carpeos_cli.parameters import identified
from carpeos_cli.render import render_record, render_session, render_turn, resume_command


@click.command("show")
@identified
@click.option("--before", type=click.IntRange(0), metavar="N", help="N turns before it, or a session's last N.")
@click.option("--after", type=click.IntRange(0), metavar="N", help="N turns after it, or a session's first N.")
@invoked
def command(invocation: Invocation, reference: str, before: int | None, after: int | None) -> None:
    """Read a whole session, or a memory or turn in its conversation.

    ID is that of a memory, a turn or a session, the host's own id of a session, or a unique start of any.

    \b
    carpeos show ses_1a2b3c4d
    carpeos show evd_5e6f7a8b --after 10
    """
    found = invocation.memory.transcript(reference, before=before, after=after)
    resume = resume_command(found.session) if found.session else None
    invocation.emit({**found.to_json(), "resume": resume}, "" if invocation.as_json else _rendered(found, resume))


def _rendered(found: Transcript, resume: str | None) -> str:
    record = found.record
    if record and found.session and found.session.is_a_remember:
        return render_record(record)
    parts = [
        render_record(record) if record and (record.kind != "evidence" or not found.turns) else "",
        render_session(found.session, with_project=True) if found.session else "There is no conversation to show.",
        f"({counted(found.earlier, 'earlier turn')}; see --before)" if found.earlier else "",
        *(render_turn(turn, is_focus=bool(record) and n == found.focus) for n, turn in enumerate(found.turns)),
        f"({counted(found.later, 'later turn')}; see --after)" if found.later else "",
        f"To resume it: {plain(resume)}" if resume else "",
    ]
    return "\n\n".join(filter(None, parts))
