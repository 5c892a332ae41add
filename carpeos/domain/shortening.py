"""Cuts a text down to its room. A hook imports this."""


def shortened(text: str, limit: int) -> str:
    """The mark of the cut counts. Tool records are stored so, and their ids depend on it."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
