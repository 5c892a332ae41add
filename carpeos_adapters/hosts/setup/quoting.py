"""Command lines for Windows, where a host may hand the same line to PowerShell or to Git Bash."""

import re
import shlex
import sys
from collections.abc import Sequence

_QUOTES = "'‘’‚‛"  # PowerShell takes each of these for a single quote.
# Some hosts put a variable's value in for `$name` before any shell sees it, so the two are kept apart.
_NOT_IN_SINGLE_QUOTES = re.compile(rf"([{_QUOTES}]*\$(?=[\w{{])|[{_QUOTES}]+)")
_PLAIN_START = re.compile(r"^[A-Za-z0-9_./:-]*(/|\Z)")


def is_windows() -> bool:
    return sys.platform == "win32"


def command_line(words: Sequence[str]) -> str:
    """For this system's shells. `shlex.split` reads it back."""
    return " ".join(map(_for_both_shells, words)) if is_windows() else shlex.join(words)


def _for_both_shells(word: str) -> str:
    """As in C:/Users/'Jo Doe/carpeos.exe'. PowerShell runs a word that starts bare, and only prints a quoted one.

    Its own way, `& '…'`, is a syntax error in Bash, which then exits 2, and on that a host swallows the prompt.
    """
    word = word.replace("\\", "/")
    rest = _PLAIN_START.sub("", word)
    parts = enumerate(_NOT_IN_SINGLE_QUOTES.split(rest))
    quoted = (f'"{part}"' if number % 2 else f"'{part}'" for number, part in parts if part)
    return word.removesuffix(rest) + "".join(quoted)


def powershell_text(text: str) -> str:
    """A string that PowerShell takes as it is."""
    return "'" + re.sub(f"[{_QUOTES}]", r"\g<0>\g<0>", text) + "'"
