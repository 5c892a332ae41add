"""Setup's questions: whether a model may read sessions, and whether agents may use our tools without asking."""

import click

from carpeos_adapters.home.reading import awaits_consent
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.models.llm.reader import CLIENTS, DEFAULT_MODEL, HOST, name_of
from carpeos_cli.output import note, plain

_WHAT_IS_SENT = """
A model can read your sessions, and keeps far more of what lasts than the offline rules do.
  Who:   {who}
  Sent:  your prompts, the ends of the agent's replies and the project's memories, with secrets masked. Code, pastes
         and excluded folders are left out. Imported history is sent too.
  When:  in the background, after a session has ended or fallen idle.
  Cost:  about $0.10 to $0.60 for 100 prompts at a mid-sized model's list price. It stops at ${cap:g} a day."""
_OWN_CLIENT = "the Claude Code or Codex that a session was said to, on your plan. It needs no key."


def asked_for_reader(settings: Settings, hosts: list[str]) -> str | None:
    """The model that the person agrees to, "off" if they refuse, or None when there is nothing to ask."""
    model = settings.text("extractor_model") or (DEFAULT_MODEL if awaits_consent(settings) else HOST)
    if model == HOST and CLIENTS.keys().isdisjoint(hosts):
        return None
    who = _OWN_CLIENT if model == HOST else f"{plain(name_of(model))}, whichever agent a session was said to."
    note(_WHAT_IS_SENT.format(who=who, cap=settings.number("spend_cap_usd")))
    return model if click.confirm("Let it read your sessions?", default=False, err=True) else "off"


def asked_for_tools() -> bool:
    note("\nCarpeOS's MCP tools search memory and propose to it. None can delete, or decide in your place.")
    return click.confirm("Let your agents use them without asking each time?", default=True, err=True)


def set_reader(settings: Settings, model: str) -> None:
    if model != "off":
        settings.save({"extractor_model": model, "allow_network": True, "read_sessions": True})
    else:
        unset = {"extractor_model": None} if settings.text("extractor_model") == HOST else {}
        settings.save({"allow_network": None, "read_sessions": False, **unset})
