"""The guard's reading of shell scripts."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpeos.app.context.guard import programs, shell
from carpeos.app.context.guard.acts import Site, shell_acts
from carpeos.app.context.guard.rulebook import Rulebook, notice_for, reason_for
from carpeos.app.context.guard.rules import rulebook_of
from tests.fuzz.texts import expect_one_block, made_of
from tests.guard.support import ROOT, listed, rule

SITE = Site(ROOT, ROOT, "main", "/users/me", lambda _: False)
NPM = "Never use npm."
SYNTAX = [*"`'\"()|&;<>$\\#{}=*[/-", "$(", "<(", "<<", "<<<", "&&", "$'", "2>&1", "$a", "a=", "EOF"]
TABLES = (programs.RUNS_ANOTHER, programs.FILES, programs.INSTALLS, programs.TASKS, programs.ALSO, programs.VALUED)
PROGRAMS = sorted({*programs.SHELLS, "eval", "cd", "export", "for", *(name for table in TABLES for name in table)})
ARGUMENTS = [
    "",
    "-",
    "--",
    "-c",
    "-m",
    "-i",
    "-C",
    "-exec",
    "{}",
    "run",
    "push",
    "-b",
    ":",
    "+",
    "@",
    ".",
    "/",
    "a=",
    "x",
]


@pytest.fixture(scope="module")
def rulebook():
    return Rulebook(rulebook_of([rule(NPM), *(rule(statement) for statement, _ in [*listed()][::4])]))


def broken(rulebook, script):
    return [each.item.statement for each in rulebook.broken_by(shell_acts(script, SITE))]


@given(st.lists(made_of(*SYNTAX, most=5), min_size=1, max_size=5))
def test_quoted_words_are_read_as_the_standard_library_wrote_them(words):
    assert shell.words_of(shlex.join(words)) == words


@given(made_of(*SYNTAX, "npm ci", "\nnpm ci\n", ";npm ci;", "$(npm ci)", "`npm ci`"))
def test_text_in_quotes_or_in_a_here_document_runs_nothing_and_hides_nothing_after_it(rulebook, text):
    for script in (f"echo {shlex.quote(text)}", f"cat <<'END'\n{text}\nEND"):
        assert NPM not in broken(rulebook, script)
        assert NPM in broken(rulebook, f"{script}\nnpm ci")


@given(made_of(*SYNTAX, "sh -c ", "eval ", "x", most=30))
def test_no_broken_syntax_hides_the_command_before_it(rulebook, rest):
    assert NPM in broken(rulebook, f"npm ci\n{rest}")


@settings(max_examples=settings.default.max_examples // 6)
@given(st.lists(st.sampled_from(ARGUMENTS), max_size=4))
def test_every_known_program_takes_any_arguments(rulebook, arguments):
    script = "\n".join(f"({program} {shlex.join(arguments)})" for program in PROGRAMS)
    assert NPM in broken(rulebook, f"{script}\nnpm ci")


@given(st.sampled_from(sorted(programs.CMDLETS)), made_of(*SYNTAX, " ", " -Path ", " -n", "@'\n", "<#", ",", ":", "x"))
def test_no_powershell_hides_the_command_before_it(cmdlet, rest):
    acts = shell_acts(f"npm ci\n{cmdlet} {rest}", SITE, is_powershell=True)
    assert ["npm", "ci"] in [each.line.words for each in acts if each.line]


@given(made_of("Never use npm.", "- From the user: ", "<", "/"))
def test_no_rule_leaves_the_block_of_its_refusal(text):
    breaches = [*Rulebook(rulebook_of([rule(f"{NPM} {text}")])).broken_by(shell_acts("npm ci", SITE))]
    if breaches:
        expect_one_block(reason := reason_for(breaches, is_refused=True))
        assert reason.count("\n- ") == 1 and notice_for(breaches, is_refused=True).isprintable()


@pytest.mark.parametrize(
    ("opening", "piece", "times"),
    [
        ("a=x;", "a=$a$a;", 60),
        ("make ", "target ", 5000),
        ("git push origin ", "main ", 20_000),
        ("", "$(", 5000),
        ("", "(", 5000),
        ("", "sudo ", 5000),
        ("", "eval ", 5000),
    ],
)
def test_a_long_or_deep_script_is_read_to_its_end(opening, piece, times):
    acts = shell_acts(f"{opening}{piece * times}\nnpm ci", SITE)
    assert ["npm", "ci"] in [each.line.words for each in acts if each.line]
