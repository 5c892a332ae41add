"""`carpeos conformance`."""

import os
import sys
from importlib.util import find_spec
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from carpeos.errors import InvalidInput
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import Failure, counted, plain

if TYPE_CHECKING:
    from carpeos.conformance import Adapters, Check


@click.command("conformance")
@click.argument("target", metavar="[MODULE:FACTORY]", required=False)
@click.option("--examples", type=click.IntRange(min=1), default=10, show_default=True, help="How many per check.")
@click.option("--only", metavar="REQUIREMENT", multiple=True, help="Such as STORE or STORE-5. Repeatable.")
@invoked
def command(invocation: Invocation, target: str | None, examples: int, only: tuple[str, ...]) -> None:
    """Check adapters against the specification.

    FACTORY returns a carpeos.conformance.Adapters; without one, the built-in adapters are checked. The checks run in
    scratch folders, and your own memory is not opened.

    \b
    carpeos conformance
    carpeos conformance examples.sqlite_store:adapters --only STORE
    """
    if find_spec("hypothesis") is None:
        raise Failure("missing_extra", "The conformance suite needs Hypothesis: pip install 'carpeos[conformance]'.")
    from hypothesis.configuration import set_hypothesis_home_dir

    with TemporaryDirectory(prefix="carpeos-conformance-") as scratch:
        # Or Hypothesis leaves a folder of its own in the working directory.
        set_hypothesis_home_dir(scratch)
        results = [_run(check, quiet=invocation.as_json) for check in _chosen(target, examples, only)]
    if failed := sum(result["failure"] is not None for result in results):
        raise Failure("nonconforming", f"{failed} of {counted(len(results), 'check')} failed.", checks=results)
    invocation.emit({"checks": results}, f"\n{counted(len(results), 'check')} passed.")


def _chosen(target: str | None, examples: int, only: tuple[str, ...]) -> list["Check"]:
    from carpeos.conformance import checks
    from carpeos_adapters.conformance import BUILT_IN

    found = checks(_adapters(target) if target else BUILT_IN, beside=BUILT_IN, examples=examples)
    names = [{name for each in check.requirements for name in (each, each.partition("-")[0])} for check in found]
    wanted = {name.upper() for name in only}
    if unknown := wanted.difference(*names):
        raise click.UsageError(f"No check of these adapters is for {plain(', '.join(sorted(unknown)))}.")
    return [check for check, known in zip(found, names, strict=True) if not wanted or wanted & known]


def _adapters(target: str) -> "Adapters":
    from carpeos.conformance import Adapters

    sys.path.append(os.getcwd())
    try:
        named = resolve_name(target)
        adapters = named() if callable(named) else named
    except Exception as error:
        raise InvalidInput(f"Cannot load {target} as MODULE:FACTORY: {type(error).__name__}: {error}") from error
    if not isinstance(adapters, Adapters):
        raise InvalidInput(f"{target} gave a {type(adapters).__name__}, and not a carpeos.conformance.Adapters.")
    return adapters


def _run(check: "Check", *, quiet: bool) -> dict[str, object]:
    failure = None
    try:
        check()
    except Exception as error:
        # Hypothesis puts the example that failed into the notes.
        failure = "\n".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])
    if not quiet:
        click.echo(f"{click.style('FAIL', fg='red') if failure else click.style('ok  ', fg='green')} {check}")
        if failure:
            click.echo("".join(f"     {line}\n" for line in plain(failure).splitlines()))
    return {"requirements": list(check.requirements), "name": check.name, "failure": failure}
