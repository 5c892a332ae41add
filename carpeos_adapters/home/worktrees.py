"""Finds the repository of a folder that is gone, such as a removed worktree that a transcript names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from carpeos_adapters.git import Checkout, find_checkout

_SHARED_BRANCHES = frozenset({"main", "master", "trunk", "develop", "dev", "head"})
_HOLDS_WORKTREES = re.compile(r"work-?trees?|workspaces|(?<![a-z])(?:wt|trees)(?![a-z])")
_MOST_NEIGHBOURS = 500


def former_checkout(path: str, branch: str | None, known: Iterable[str]) -> Checkout | None:
    """`known` are folders of checkouts that were seen before. None unless just one repository fits."""
    if not os.path.isabs(path) or os.path.lexists(path):
        return None
    parents = [folder for folder in Path(path).parents if os.path.isdir(folder)]
    if not parents:
        return None
    if around := find_checkout(str(parents[0])):
        return around
    neighbours = (each for folder in parents[:3] for each in _folders_in(folder))
    checkouts = {each.path: each for folder in (*known, *neighbours) if (each := _checkout_at(folder))}
    fitting = [each for each in checkouts.values() if _fits(each, Path(path), branch)]
    named = sorted((each for each in fitting if _is_named_after(each, Path(path))), key=lambda each: -len(each.path))
    best = [each for each in named if os.path.basename(each.path) == os.path.basename(named[0].path)] or fitting
    return best[0] if len(best) == 1 else None


def _fits(checkout: Checkout, path: Path, branch: str | None) -> bool:
    """Two of three signs: the repository's name in the path, its knowing the branch, and a worktree's kind of path."""
    own_branch = branch if branch and branch.lower() not in _SHARED_BRANCHES and "\0" not in branch else None
    below = os.path.relpath(path, os.path.commonpath([path, checkout.path])).lower()
    is_for_a_branch = own_branch is not None and own_branch.rpartition("/")[2].lower() in below
    looks_like_one = is_for_a_branch or bool(_HOLDS_WORKTREES.search(below))
    return (
        sum((_is_named_after(checkout, path), bool(own_branch and checkout.has_known(own_branch)), looks_like_one)) > 1
    )


def _is_named_after(checkout: Checkout, path: Path) -> bool:
    name = re.escape(os.path.basename(checkout.path))
    below = Path(os.path.relpath(path, os.path.commonpath([path, checkout.path])))
    return any(re.match(rf"\.?{name}(?:$|[-_.@+])", part) for part in below.parts)


def _checkout_at(folder: str) -> Checkout | None:
    return find_checkout(folder) if os.path.exists(os.path.join(folder, ".git")) else None


def _folders_in(folder: Path) -> list[str]:
    try:
        return [str(folder / name) for name in sorted(os.listdir(folder))[:_MOST_NEIGHBOURS]]
    except OSError:
        return []
