"""What pyproject.toml says of other packages, against what the source imports."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
DISTRIBUTIONS = {
    "backports": "backports-zstd",
    "botocore": "boto3",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "huggingface_hub": "huggingface-hub",
    "markdown_it": "markdown-it-py",
    "nacl": "pynacl",
    "pydantic_core": "pydantic",
}


def imported_packages():
    names = set()
    for path in ROOT.glob("carpeos*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    packages = {name.partition(".")[0] for name in names if not name.startswith("carpeos")}
    # The first is standard from Python 3.14 on, and the second is part of duckdb.
    return packages - sys.stdlib_module_names - {"compression", "_duckdb"}


def test_what_is_imported_is_declared_and_nothing_else():
    project = CONFIG["project"]
    extras = [each for name in ("llm", "hnsw", "conformance") for each in project["optional-dependencies"][name]]
    declared = {re.match(r"[\w-]+", each)[0] for each in (*project["dependencies"], *extras)}
    # snowballstemmer is what imports PyStemmer.
    assert declared - {"pystemmer"} == {DISTRIBUTIONS.get(name, name) for name in imported_packages()}


def test_the_hooks_are_forbidden_every_package_but_nacl():
    [contract] = [each for each in CONFIG["tool"]["importlinter"]["contracts"] if "hooks" in each["name"]]
    assert set(contract["forbidden_modules"]) == imported_packages() - {"nacl"}
