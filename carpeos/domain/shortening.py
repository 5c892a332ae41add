"""Cuts a text down to its room. A hook imports this."""


def shortened(text: str, limit: int) -> str:
    """The mark of the cut counts. Tool records are stored so, and their ids depend on it."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def shortened_line(text: str, limit: int) -> str:
    """The same for a text that is shown: on one line, and with no space before the mark."""
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: max(limit - 1, 0)].rstrip()}…"
