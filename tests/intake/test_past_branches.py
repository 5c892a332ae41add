"""An imported turn gets the branch that was checked out when it was said."""

from datetime import UTC, datetime

from carpeos.domain.turn import Place, Turn
from carpeos_adapters.home.importer.past_branches import PastBranches
from tests.intake.samples import jsonl, save

START = 1_760_000_000


def test_the_branch_is_the_one_that_the_checkouts_log_shows(machine):
    folder = machine.root / "old"
    steps = [
        ["init", "-b", "main"],
        ["commit", "--allow-empty", "-m", "x"],
        ["switch", "--detach"],
        ["switch", "-c", "new"],
    ]
    folder.mkdir()
    for number, step in enumerate(steps):
        machine.env["GIT_COMMITTER_DATE"] = f"{START + 100 * number} +0900"
        machine.git(folder, *step)

    def branch_at(seconds, path=folder, branch=None):
        said_at = datetime.fromtimestamp(START + seconds, UTC)
        return (
            PastBranches()
            .placed(Turn(text="", said_at=said_at, place=Place(path=str(path), branch=branch)))
            .place.branch
        )

    assert [branch_at(each) for each in (50, 150, 250, 350)] == [None, "main", None, "new"]
    assert (branch_at(350, branch="recorded"), branch_at(350, path=folder / "gone")) == ("recorded", None)


def test_an_imported_session_is_handed_off_on_its_branch(machine):
    machine.env["GIT_COMMITTER_DATE"] = f"{START} +0000"
    folder = machine.repository("blog")
    header = {"type": "session", "id": "s", "cwd": str(folder), "timestamp": START + 1}
    edit = {"type": "toolCall", "id": "c", "arguments": {"path": "feed.py"}}
    messages = [
        {"role": "user", "content": "Add an Atom feed to the blog."},
        {"role": "assistant", "content": [edit]},
        {"role": "toolResult", "toolCallId": "c", "toolName": "write"},
    ]
    lines = [{"type": "message", "timestamp": START + 2 + n, "message": each} for n, each in enumerate(messages)]
    machine.ask("import", save(machine.root / "session.jsonl", jsonl(header, *lines)), cwd=folder)
    assert "feed.py" in machine.ask("last", cwd=folder)["text"]
