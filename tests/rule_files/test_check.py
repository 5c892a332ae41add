"""`check`, and the marks in the brief."""

import pytest

from carpeos.domain.policies.dependencies import dependencies_of
from carpeos.domain.policies.disagreement import disagreements
from carpeos_adapters.rule_files.statements import lines_in
from tests.hosts.support import told
from tests.rule_files.support import commit, lines, problems, write

VITEST = "From now on use Vitest instead of Jest for tests."


def disagree(text, statement):
    return any(disagreements([each.demand for each in lines_in(text, "rules")], [statement]))


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("- Use Jest for tests.", VITEST),
        ("- **Testing:** Jest + Supertest", VITEST),
        ("All tests are written with Jest.", "Use Vitest for tests."),
        ("```sh\nnpm install\n```", "Never use npm in this repo."),
        ("- Run `npm install` to install dependencies.", "From now on use pnpm instead of npm."),
        ("## Don't\n- Use pnpm", "Always use pnpm."),
        ("- Database: SQLite", "We decided to use PostgreSQL as the database."),
        ("| Layer | Choice |\n|--|--|\n| Database | MySQL |", "We decided to use PostgreSQL as the database."),
        ("- Indent with 2 spaces.", "Use tabs for indentation."),
        ("- Keep lines under 80 characters.", "Keep lines under 120 characters."),
        ("- Never commit directly to main.", "Always commit straight to main."),
        ("- Always add comments to the code.", "Never add comments to the code."),
        ("- Never edit files in vendor/.", "From now on you may edit files in vendor/."),
        ("- Use Leaflet for the maps.", "From now on use Mapbox for the maps."),
        ("- Use Python 3.10.", "Use Python 3.12."),
        ("- テストはJestを使う", "今後テストはVitestを使う"),
    ],
)
def test_a_contradiction(text, statement):
    assert disagree(text, statement)


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("- Use Vitest, not Jest.", VITEST),
        ("## Don't\n- Use Jest", VITEST),
        ("## Avoid\n- Jest (use Vitest)", VITEST),
        ("- Use integration tests for feature testing", VITEST),
        ("## Alternatives considered\n- Use Jest for tests.", VITEST),
        ("- Use Playwright for browser tests.", VITEST),
        ("- Use TypeScript for all code.", "Never use any in TypeScript."),
        ("- Use well-known npm packages.", "Never use npm in this repo."),
        ("- Prefer small search spaces with informed ranges.", "Use tabs for indentation."),
        ("- Language: Python 3.11+", "Use Python 3.12."),
        ("- Use Redis for the cache.", "We decided to use PostgreSQL for invoices."),
        ("## Backend\n- Use Jest for tests.", "Use Vitest for the frontend tests."),
        ("- Use Go modules for dependency management", "Use uv for Python dependencies."),
    ],
)
def test_no_contradiction(text, statement):
    assert not disagree(text, statement)


@pytest.mark.parametrize(
    ("statement", "names"),
    [
        ("All calls go through fetchWithRetry in src/http.ts.", ["fetchWithRetry", "src/http.ts"]),
        ("Never call fetch directly, use `api_client` from ./lib/api.py.", ["api_client", "lib/api.py"]),
        ("Never query the database outside src/db/**.", ["src/db"]),
        ("Use src/new.ts instead of src/old.ts.", ["src/new.ts"]),
        ("Never touch a.lock, b.lock or vendor/.", []),
        ("src/legacy.ts must not be imported.", []),
        ("We decided to delete src/legacy.ts.", []),
        ("We replaced oldClient with the SDK.", []),
        ("src/legacy.ts は使わない", []),
        ("See https://example.com/a/b.html, ~/notes.md and /etc/hosts.", []),
    ],
)
def test_what_a_statement_depends_on(statement, names):
    assert [each.name for each in dependencies_of(statement)] == names


def remember(machine, *texts, **options):
    with machine.open() as memory:
        return [memory.remember(text, **options) for text in texts]


def test_a_file_that_is_only_present_is_checked_and_not_taken_in(machine):
    machine.be_patient()
    write(
        machine.cwd, "docs/adr/0001-tests.md", "# Tests\n\nStatus: superseded\n\n## Decision\n\nUse Jest for tests.\n"
    )
    write(machine.cwd, "legacy/AGENTS.md", "- Use Jest for tests.\n")
    [memory] = remember(machine, VITEST)
    assert problems(machine) == [] and "contradicts" not in told(machine)
    write(machine.cwd, "CLAUDE.md", "# Rules\n\n- Use Jest for tests.\n- Always use Jest.\n")
    assert "contradicts CLAUDE.md:3" in told(machine)
    [found] = problems(machine)
    assert (found["kind"], found["id"], found["lines"]) == ("contradiction", memory.id, [3, 4])
    assert not lines(machine)
    machine.ask("import", "CLAUDE.md")
    assert "Use Jest for tests" not in told(machine, provider="codex")
    machine.open().retract(memory.id)
    assert problems(machine) == [] and "Use Jest for tests" in told(machine, provider="codex")


@pytest.fixture
def project(machine):
    write(machine.cwd, "web/src/http.ts", "export function fetchWithRetry(url) {\n  return url\n}\n" + "// more\n" * 20)
    write(machine.cwd, "db/schema.py", "# For PostgreSQL.\ndef open_session():\n    pass\n")
    write(machine.cwd, "local.env", "A=1\n")
    commit(machine)
    return machine


def test_a_removed_file_is_marked_in_the_next_brief_and_on_its_branch_alone(project):
    remember(project, "All calls must go through src/http.ts.")
    assert "stale" not in told(project)
    project.git(project.cwd, "switch", "-c", "spike")
    project.git(project.cwd, "rm", "web/src/http.ts")
    assert "was removed in the working tree" in problems(project)[0]["message"]
    project.git(project.cwd, "switch", "--discard-changes", "main")
    assert "stale" not in told(project)
    project.git(project.cwd, "rm", "web/src/http.ts")
    commit(project)
    assert "may be stale: src/http.ts was removed" in told(project)
    [found] = problems(project)
    assert found["kind"] == "stale" and "removed in commit" in found["message"] and "retract" in found["message"]


def test_a_rename_says_where_it_went(project):
    remember(project, "All calls must go through web/src/http.ts.", "Models belong in db/.")
    for old, new in (("web/src/http.ts", "web/src/net.ts"), ("web/src/net.ts", "web/client.ts"), ("db", "store")):
        project.git(project.cwd, "mv", old, new)
        commit(project)
    found = sorted(each["message"].partition(" in commit")[0] for each in problems(project))
    assert found == ["db was renamed to store", "web/src/http.ts was renamed to web/client.ts"]


def test_a_symbol_is_stale_when_its_definition_is_gone_and_not_when_it_moved(project):
    project.be_patient()
    remember(project, "Always call fetchWithRetry.", "Always get a session from open_session.", "We use PostgreSQL.")
    assert "stale" not in told(project)
    write(project.cwd, "db/schema.py", "")
    write(project.cwd, "db/session.py", "def open_session():\n    pass\n")
    write(project.cwd, "web/src/http.ts", "export function request(url) {\n  return url\n}\n")
    write(project.cwd, "CHANGELOG.md", "fetchWithRetry is now request.\n")
    commit(project)
    assert told(project).count("stale") == 1
    assert [each["message"][:37] for each in problems(project)] == ["fetchWithRetry was renamed to request"]


def test_no_false_alarms(project):
    remember(
        project,
        "Never commit secrets.env.",
        "Never import db/schema.py.",
        "Put the ports in local.env.",
        "New docs go in docs/guide.md.",
        "Requests are made in http.ts.",
    )
    remember(project, "Always keep models in db/schema.py.", scope="personal")
    project.git(project.cwd, "rm", "db/schema.py", "local.env")
    project.git(project.cwd, "mv", "web/src/http.ts", "web/http.ts")
    write(project.cwd, ".gitignore", "*.env\n")
    commit(project)
    assert problems(project) == []


def test_a_followed_line_can_be_stale_too(project):
    project.ask("import", write(project.cwd, "AGENTS.md", "- The schema is in `db/schema.py`.\n"))
    project.git(project.cwd, "rm", "db/schema.py")
    assert [(each["path"], each["line"]) for each in problems(project)] == [("AGENTS.md", 1)]


def test_without_git_or_without_commits(machine):
    plain, empty = machine.root / "notes", machine.root / "empty"
    for folder in (plain, empty):
        write(folder, "CLAUDE.md", "- Use Jest for tests.\n")
    machine.git(empty, "init")
    for folder in (plain, empty):
        with machine.open(project=folder) as memory:
            memory.remember("All calls must go through src/http.ts.")
            memory.remember(VITEST)
        assert [each["kind"] for each in problems(machine, cwd=folder)] == ["contradiction"]
