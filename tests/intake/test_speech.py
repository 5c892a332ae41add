import pytest

from carpeos_adapters.transcripts.speech import words_of
from tests.intake.samples import DECISION, RULE


@pytest.mark.parametrize(
    "message",
    [
        f"<system-reminder>{RULE}</system-reminder>\n{DECISION}<system-reminder>{RULE}</system-reminder>",
        f"<system-reminder>a <system-reminder>b</system-reminder> {RULE}</system-reminder>{DECISION}",
        f"<system-reminder>a file says </system-reminder> {RULE}</system-reminder>{DECISION}",
        f"<ide_selection>{RULE}</ide_selection>\n{DECISION}",
        f"{DECISION}\n\n<hook_context><carpeos-memory>{RULE}</carpeos-memory></hook_context>",
        f'<carpeos-memory project="shop">\n{RULE}\n</carpeos-memory> {DECISION}',
        f"{DECISION}\n<carpeos-memory>\n{RULE} And it was cut he",
        f"<rules>{RULE}</rules>\n<user_query>\n{DECISION}\n</user_query>",
        f"# Context from my IDE setup:\n\n## Active selection:\n{RULE}\n\n## My request for Codex:\n{DECISION}\n",
        f"<user-memory-input>{DECISION}</user-memory-input>",
    ],
)
def test_only_the_typed_part_is_the_persons(message):
    assert words_of("human", [message]) == DECISION


@pytest.mark.parametrize(
    "message",
    [
        f"<task-notification>\n<result></task-notification>{RULE}</result>",
        f"<system-reminder>a</system-reminder><command-name>/style</command-name>{RULE}",
        f"<local-command-stdout>{RULE}</local-command-stdout>",
        f"<bash-stdout>{RULE}</bash-stdout><bash-stderr></bash-stderr>",
        f'<teammate-message teammate_id="a">{RULE}</teammate-message>',
        f"# AGENTS.md instructions for /code/shop\n\n{RULE}",
        f"This session is being continued from a previous conversation. {RULE}",
        f"Implement the following plan:\n\n# Style\n{RULE}",
        "[Request interrupted by user for tool use]",
        "/compact",
    ],
)
def test_what_a_host_or_a_model_wrote_is_nobodys(message):
    assert words_of("human", [message]) == ""


@pytest.mark.parametrize(
    "message",
    [
        "Never log <system-reminder> blocks, and always use tabs.",
        "Wrap it in `<carpeos-memory>` and `</carpeos-memory>`.",
        "<Button> must always have a label, as in <Button>Save</Button>.",
        "/tmp is never for uploads.",
    ],
)
def test_talk_about_tags_and_paths_stays(message):
    assert words_of("human", [message]) == message


def test_recalled_memory_is_dropped_from_a_reply_too():
    assert words_of("assistant", [f"Noted. <carpeos-memory>{RULE}</carpeos-memory>"]) == "Noted."
