"""The options of the commands that may call a language model."""

from pathlib import Path

import click

from carpeos.app.reader import LooseTurns
from carpeos.ports import Extractor, Readers
from carpeos_adapters.home.settings import Settings, switched_off
from carpeos_adapters.models.llm.reader import open_readers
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
        envvar="CARPEOS_AGENTIC_SPEND_CAP_USD",
        help="Per day, across all processes.",
    ),
)


def network_allowed(settings: Settings, flag: bool | None = None) -> bool:
    return not switched_off("CARPEOS_AGENTIC_NETWORK") and (settings.flag("allow_network") if flag is None else flag)


def chosen_readers(
    home: str, allow_network: bool | None, model: str | None, api_base: str | None, spend_cap_usd: float | None
) -> Readers | None:
    """None unless the person has turned model calls on."""
    settings = Settings(home)
    if not network_allowed(settings, allow_network):
        return None
    return open_readers(
        Path(home),
        model=model or settings.text("extractor_model"),
        api_base=api_base or settings.text("extractor_api_base"),
        spend_cap_usd=settings.number("spend_cap_usd") if spend_cap_usd is None else spend_cap_usd,
    )


def for_loose_turns(readers: Readers | None) -> Extractor | None:
    """For text that was said in no session."""
    reader = readers(None) if readers else None
    return LooseTurns(reader) if reader else None
