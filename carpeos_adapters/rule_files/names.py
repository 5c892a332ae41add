"""Which files hold rules, by their paths. Paths have slashes, and are relative to the checkout where they lie in it."""

import re
from pathlib import PurePosixPath
from typing import Literal

from carpeos.domain.regexes import lazy_regex
from carpeos_adapters.hosts.registry import HOSTS

Layout = Literal["rules", "decision", "notes"]

USUAL = tuple(dict.fromkeys(("AGENTS.md", *(path for host in HOSTS.values() for path in host.rule_files))))
"""These are looked for even where git ignores them."""
_NAMED = lazy_regex(
    r"(?:agents?|claude|gemini|qwen|grok|codex|crush|warp)(?:\.(?:local|override))?\.md"
    r"|\.(?:cursor|windsurf|cline|roo)rules|copilot-instructions\.md|.+\.instructions\.md|.+\.mdc",
    re.IGNORECASE,
)
_IN_A_RULES_FOLDER = lazy_regex(r"(?:^|/)(?:\.[a-z]+/rules|\.clinerules|\.kiro/steering)/.*\.md$")
_IN_A_DECISIONS_FOLDER = lazy_regex(r"(?:^|[/_-])(?:adrs?|decisions|decision[_-]records)/.*\.md$", re.IGNORECASE)
_A_DECISION = lazy_regex(r"(?:adr[_-]?\d.*|decisions)\.md", re.IGNORECASE)
_NO_DECISION = lazy_regex(r"(?:readme|index|.*template.*)\.md", re.IGNORECASE)
_SETTINGS_FOLDER = lazy_regex(r"(?:^|/)\.[^/]+(?:/.*)?$")
_NOT_OURS = lazy_regex(
    r"(?:^|/)(?:node_modules|vendor|third[_-]party|site-packages|\.?venv|\.git|fixtures|testdata|\.claude/(?:agents"
    r"|commands|skills|worktrees))(?:/|$)"
)


def layout_of(path: str) -> Layout | None:
    name = PurePosixPath(path).name
    if any(host.is_notes(path) for host in HOSTS.values()):
        return "notes"
    if path in USUAL or _NAMED.fullmatch(name) or _IN_A_RULES_FOLDER.search(path):
        return "rules"
    is_decision = _IN_A_DECISIONS_FOLDER.search(path) or _A_DECISION.fullmatch(name)
    return "decision" if is_decision and not _NO_DECISION.fullmatch(name) else None


def is_foreign(path: str) -> bool:
    """A dependency's files, and test data, hold no rules for this project."""
    return _NOT_OURS.search(path) is not None


def folder_ruled_by(path: str) -> str | None:
    """`apps/web/CLAUDE.md` and `apps/web/.cursor/rules/ui.mdc` are for `apps/web`."""
    if PurePosixPath(path).is_absolute() or layout_of(path) != "rules":
        return None
    folder = path.rpartition("/")[0]
    is_loose = path.endswith(".mdc") and not _SETTINGS_FOLDER.search(folder)
    return None if is_loose else _SETTINGS_FOLDER.sub("", folder) or None
