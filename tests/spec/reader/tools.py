"""EVENT-8 of spec/events.md."""

STATES = {"[ ]": "open", "[>]": "begun", "[x]": "done", "[-]": "dropped"}


def step(line):
    key, _, title = line[5:].partition(" ") if line[4:5] == "#" else ("", "", line[4:])
    return {"title": title, "state": STATES[line[:3]], "key": key}


def tool_record(text):
    first, *lines = text.split("\n")
    if first.startswith("$ "):
        end = next(number for number, line in enumerate(lines) if line in ("=> ok", "=> failed"))
        command = "\n".join(line[2:] for line in (first, *lines[:end]))
        return {"command": command, "failed": lines[end] == "=> failed", "output": "\n".join(lines[end + 1 :])}
    if first in ("Plan:", "Plan changed:"):
        return {"steps": [*map(step, lines)], "is_whole": first == "Plan:"}
    return {"paths": lines} if first == "Edited:" else None
