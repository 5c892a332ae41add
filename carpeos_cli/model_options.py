"""The options of the commands that may call a language model."""

import click

from carpeos.app.reader import LooseTurns
from carpeos.ports import Extractor, Readers
from carpeos_adapters.home.reading import awaits_consent, may_send, readers_for
from carpeos_adapters.home.settings import Settings
from carpeos_cli.output import note
from carpeos_cli.parameters import stacked

model_options = stacked(
    click.option(
        "--allow-network",
        type=click.BOOL,
        is_flag=False,
        flag_value="true",
        default=None,
        metavar="[false]",
        help="Also send masked sessions to a model.",
    ),
    click.option("--model", help="host, claude-cli, codex-cli, command:PROGRAM, or a litellm name."),
    click.option("--api-base", metavar="URL", help="Where that model is served."),
    click.option(
        "--spend-cap-usd",
        type=click.FloatRange(0),
        help="Per day, across all processes.",
    ),
)


def chosen_readers(
    home: str, allow_network: bool | None, model: str | None, api_base: str | None, spend_cap_usd: float | None
) -> Readers | None:
    """None unless the person has turned model calls on."""
    settings = Settings(home)
    if allow_network is None and awaits_consent(settings):
        note("No model was asked. It is now sent whole sessions; to agree, run `carpeos config set allow_network on`.")
    return readers_for(home, model, api_base, spend_cap_usd) if may_send(settings, allow_network) else None


def for_loose_turns(readers: Readers | None) -> Extractor | None:
    """For text that was said in no session."""
    reader = readers(None) if readers else None
    return LooseTurns(reader) if reader else None
