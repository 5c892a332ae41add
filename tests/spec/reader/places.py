"""The places of spec/ids.md. Each place's signal is taken for its project (ID-7, step 4)."""

import re

GENERAL_PARENTS = {"home", "users", "mnt", "media", "volumes", "var", "private"}
GENERAL_NAMES = set(
    "desktop documents downloads dropbox onedrive code dev git github projects repos work workspace workspaces tmp "
    "temp".split()
)


def signal(place):
    kinds = {"remote": "remote", "commit": "root_commit", "path": "path"}
    return next(f"{kind}:{place[member]}" for kind, member in kinds.items() if member in place)


def is_general(path):
    folder = re.sub("^[a-z]:", "", path.lower().replace("\\", "/"))
    names, behind_a_drive = (each.split("/")[1:] for each in (folder, re.sub("^/mnt/.(?=/)", "", folder)))
    has_general_parent = any(len(each) == 2 and each[0] in GENERAL_PARENTS for each in (names, behind_a_drive))
    return len(names) < 2 or has_general_parent or names[-1] in GENERAL_NAMES


def are_nested(*scopes):
    """ID-11"""
    outer, inner = sorted(scopes, key=len)
    holds = outer.startswith("path:") and inner.startswith((f"{outer}/", f"{outer}\\"))
    return outer == inner or (holds and not is_general(outer.removeprefix("path:")))
