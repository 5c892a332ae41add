"""A small tool that embeds the library: it prints a decision log, with quotes, from a chat.

    python examples/decision_log.py < chat.txt

Each line of the chat is `me: ...` or `agent: ...`. Nothing touches the disk.
"""

import sys
from collections.abc import Iterable, Iterator

from carpeos import Memory, Turn
from carpeos_adapters import in_memory


def turns_in(chat: Iterable[str]) -> Iterator[Turn]:
    for number, line in enumerate(chat, 1):
        who, _, text = line.partition(":")
        is_mine = who.strip().lower() == "me"
        yield Turn(text=text, speaker="human" if is_mine else "assistant", session_id="chat", turn_id=str(number))


def decision_log(memory: Memory) -> Iterator[str]:
    for record in memory.timeline():
        yield f'- {record.statement} (line {record.source.turn_id}: "{record.source.quote}")'
        if record.replaced_by:
            yield f"  Outdated by line {memory.get(record.replaced_by).source.turn_id}."


if __name__ == "__main__":
    with in_memory() as memory:
        memory.ingest(turns_in(sys.stdin))
        memory.form()
        print("\n".join(decision_log(memory)) or "Nothing was decided.")
