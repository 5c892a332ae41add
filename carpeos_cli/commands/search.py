"""`carpeos search`."""

from typing import Any

import click

from carpeos.app.filters import Filters
from carpeos_adapters.storage.regex_cache import regexes_kept_in
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.parameters import at_most, filtered, include_held, stacked
from carpeos_cli.render import render_records
from carpeos_cli.results import emit_records, within

_LEADS = "Leads: you said this, and it is no memory. `carpeos show ID` reads on; `carpeos remember --from ID` keeps it."
_LESSONS = "Lessons: what an assistant did about such an error, unverified. `carpeos show ID --after 5` reads on."
search_options = stacked(
    click.argument("words", metavar="[QUERY]", nargs=-1),
    click.option("--query", help="The same as giving QUERY."),
    at_most(10, 1000),
    include_held,
    click.option("--include-outdated", is_flag=True, help="Also what you later reversed."),
    click.option("--include-evidence", is_flag=True, help="Also the raw turns."),
    filtered,
)


@click.command("search")
@search_options
@invoked
def command(invocation: Invocation, /, **options: Any) -> None:
    """Find what was settled.

    \b
    carpeos search "which database for billing?"
    """
    search(invocation, **options)


def search(invocation: Invocation, words: tuple[str, ...], query: str | None, filters: Filters, **options: Any) -> None:
    if query is None and not words:
        raise click.UsageError('Give a query: carpeos search "billing database".')
    memory, query = invocation.memory, " ".join([query or "", *words]).strip()
    with regexes_kept_in(invocation.storage.cache):
        hits = memory.search(query, **options, **filters)
        leads = [] if options["include_evidence"] else memory.leads(query, beside=hits, **filters)
        lessons = [] if filters.get("kind") else memory.lessons(query, **filters)
    if not hits and not invocation.as_json and memory.search(query, include_held=True, **filters):
        hint = "Something that is held or in conflict matches: --include-held shows it."
    elif options["include_evidence"]:
        hint = "--all-projects looks further."
    else:
        hint = "--include-evidence searches the raw turns too."
    empty = f"Nothing {'in force' if leads or lessons else 'relevant'}{within(invocation)}. {hint}"
    beside = {"leads": [each.to_json() for each in leads], "lessons": [each.to_json() for each in lessons]}
    emit_records(invocation, hits, empty, **beside)
    for heading, records in ((_LESSONS, lessons), (_LEADS, leads)):
        if records and not invocation.as_json:
            click.echo(f"\n{heading}\n\n{render_records(records, empty='', with_project=invocation.all_projects)}")
