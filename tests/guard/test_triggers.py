"""Shell syntax, a rule's limits, and the triggers that a person sets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpeos import Guard, InvalidInput, Principal, Reach, Trigger, Unauthorized
from carpeos.app.context.guard.rules import guarded_by, rulebook_of
from carpeos_adapters import in_memory
from tests.guard.support import listed, rule, stopped_by

NPM = rule("Never use npm.")


@pytest.mark.parametrize(
    "script",
    [
        "ls | npm install",
        "false || { npm install; }",
        "if true; then npm install; fi",
        "echo $(npm bin)",
        'echo "in `npm bin`"',
        "A=1 sudo -u me env B=2 timeout 5 /usr/bin/npm install",
        "bash -c 'cd web && sh -c \"npm install\"'",
        "bash <<EOF\nnpm install\nEOF",
        "cat <<EOF >notes\nit's text\nEOF\nnpm install",
        "ls \\\n  && npm install 2>&1",
        "tool=npm; $tool install",
        "n'p'm install",
    ],
)
def test_a_command_is_found_wherever_the_shell_would_run_it(script):
    assert stopped_by([NPM], script)


@pytest.mark.parametrize(
    "script",
    [
        "echo 'a && npm install'",
        "ls # && npm install",
        "cat <<'EOF' >notes\nnpm install\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nnpm install\nEOF\n)\"",
        "ls > npm",
        "command -v npm",
        "pnpm-npm install",
    ],
)
def test_text_is_only_text(script):
    assert not stopped_by([NPM], script)


def test_a_rule_keeps_to_its_branch_and_folder():
    on_spike, in_web = (
        rule("Never use npm.", applies_to=Reach(**each)) for each in ({"branch": "spike"}, {"path": "web"})
    )
    assert stopped_by([on_spike], "git switch spike && npm ci")
    assert not stopped_by([on_spike], "npm ci")
    assert not stopped_by([rule("Never use npm.", replaced_on=("spike",))], "[spike] npm ci")
    assert all(stopped_by([in_web], each) for each in ("cd web && npm ci", "npm --prefix web ci"))
    assert not any(stopped_by([in_web], each) for each in ("npm ci", "(cd web; ls); npm ci", "cd website && npm ci"))


def test_only_a_personal_rule_follows_a_command_out_of_the_project():
    assert stopped_by([NPM, rule("No npm.", scope="personal")], "cd /elsewhere && npm ci") == ["No npm."]


def test_a_tool_that_another_rule_chooses_is_no_rival():
    rules = [rule("Use ruff."), rule("Format with black.")]
    assert stopped_by(rules[:1], "black .")
    assert not stopped_by(rules, "black .")


@pytest.mark.parametrize(
    ("kind", "glob", "stopped", "passed"),
    [
        ("command", "terraform apply", "terraform -chdir=a apply x", "terraform plan"),
        ("command", "git push*", "cd . && git push origin", "echo git push"),
        ("command", "make *prod*", "make -j2 deploy-prod", "make build"),
        ("command", "*--purge*", "acme reset --purge", "acme reset"),
        ("command", "./bin/wipe", "bin/wipe all", "cat bin/wipe"),
        ("path", "src/ledger/**", "Edit src/ledger/a/b.py", "Edit web/src/ledger/b.py"),
        ("path", "*.sql", "echo >> db/a.sql", "cat db/a.sql"),
        ("path", "my docs", "Write my docs/a.md", "Write docs/a.md"),
    ],
)
def test_a_persons_glob(kind, glob, stopped, passed):
    guarded = [rule("Be careful.", guard=Guard(triggers=(Trigger(kind=kind, glob=glob),)))]
    assert stopped_by(guarded, stopped)
    assert not stopped_by(guarded, passed)


def test_only_a_person_guards_and_only_with_one_command():
    memory = in_memory()
    kept = memory.remember("Be careful.")
    with pytest.raises(InvalidInput, match="one command"):
        memory.guard(kept.id, commands=["make && make install"])
    assert memory.guard(kept.id, commands="make install").guard.triggers[0].glob == "make install"
    assert "'guard'" in str(memory.trace(kept.id).to_json())
    memory._author.principal = Principal("agent")
    with pytest.raises(Unauthorized):
        memory.clear_guard(kept.id)


def test_forgetting_a_text_takes_the_globs_that_hold_it():
    memory = in_memory()
    kept = memory.remember("Be careful.")
    memory.guard(kept.id, paths=["clients/quokka"])
    memory.erase(memory.plan_erasure(matching="quokka"))
    assert memory.get(kept.id).guard is None


WORDS = sorted({word for statement, calls in listed() for text in (statement, *calls) for word in text.split()})
TEXTS = st.lists(st.sampled_from(WORDS) | st.sampled_from([*"`'\"()|&;<>$\\\n*[/,", "<<", "$("]), max_size=12).map(
    " ".join
)


@given(statement=TEXTS | st.text(max_size=40), script=TEXTS)
@settings(max_examples=150, derandomize=True, deadline=None)
def test_no_rule_or_script_is_an_error_and_compiling_again_changes_nothing(statement, script):
    rules = [rule(statement), NPM]
    assert NPM.statement in stopped_by(rules, f"npm ci\n{script}")
    assert rulebook_of(rules, rulebook_of(rules, head="a"), head="b") == rulebook_of(rules, head="b")


@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("Never use npm, use pnpm.", "run `npm`, instead of `pnpm`"),
        ("Never use git stash.", "run `git stash`, except `git stash list|show`"),
    ],
)
def test_only_a_form_of_the_banned_command_is_shown_as_an_exception(statement, shown):
    (found,) = guarded_by([rule(statement)]).values()
    assert str(found[0]) == shown


def test_a_lifted_ban_guards_nothing():
    assert [*guarded_by([rule("The ban on force pushing is lifted.")]).values()] == [[]]
