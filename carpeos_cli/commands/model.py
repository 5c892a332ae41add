"""`carpeos model`."""

import sys
from pathlib import Path

import click

from carpeos_adapters.models import catalog
from carpeos_adapters.models.onnx.spec import ModelSpec, models_folder
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import note, plain


@click.group("model")
def command() -> None:
    """Fetch the local models, or see which are here."""


@command.command()
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Use no network: take each model from a folder of its name in this one.",
)
@click.option("--force", is_flag=True, help="Also prepare the models that are here already.")
@invoked
def download(invocation: Invocation, source: Path | None, force: bool) -> None:
    """Fetch the local models from Hugging Face (1.1 GB) and prepare them, once for the whole machine.

    They are kept under HF_HOME, or in the folder that CARPEOS_MODELS names.
    """

    def announce(spec: ModelSpec) -> None:
        if not invocation.as_json:
            note(f"Preparing {spec.repository}, for {spec.purpose}")

    prepared = catalog.download_all(source, force=force, progress_bar=sys.stderr.isatty(), announce=announce)
    invocation.emit({"prepared": prepared, **_status({})}, f"The models are ready in {plain(str(models_folder()))}.")


@command.command("list")
@invoked
def list_models(invocation: Invocation) -> None:
    """Show each local model, what it is for, and whether it works."""
    failures = catalog.failures()
    lines = []
    for spec in catalog.MODELS:
        state = "broken" if spec.name in failures else "ready" if spec.is_ready else "missing"
        lines.append(f"{state:8} {spec.purpose}: {spec.repository}")
    lines += map(plain, failures.values())
    if catalog.missing():
        lines.append("Run `carpeos model download` to fetch what is missing.")
    invocation.emit(_status(failures), "\n".join(lines))


def _status(failures: dict[str, str]) -> dict[str, object]:
    models = [
        {
            "name": spec.name,
            "repository": spec.repository,
            "purpose": spec.purpose,
            "ready": spec.is_ready and spec.name not in failures,
            "error": failures.get(spec.name),
        }
        for spec in catalog.MODELS
    ]
    return {"folder": str(models_folder()), "models": models}
