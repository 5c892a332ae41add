"""The lines of rule files that say what was erased or made private. They are the repository's, so they stay."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from carpeos.domain.erasure import searchable
from carpeos.domain.turn import Place
from carpeos.errors import Damaged
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.rule_files.followed import Listed, followed_list, shared_list
from carpeos_adapters.rule_files.names import USUAL
from carpeos_adapters.rule_files.reading import read_rule_file


def lines_left(folder: ZoneFolder, here: Place, ids: Collection[str], matching: str | None = None) -> Iterator[str]:
    """Also where the line was shared from another device, if that is in this checkout."""
    listed = [Listed(place=here, path=path) for path in USUAL]
    with suppress(Damaged):
        listed += [*shared_list(folder).read(), *followed_list(folder).read()]
    wanted = searchable(matching or "")
    for file in {each.location: each for one in listed for each in (one, one.seen_from(here))}.values():
        for line in read_rule_file(file).lines:
            where = f"{file.location}:{line.number}"
            if line.shared_as and any(an_id.startswith(line.shared_as) for an_id in ids):
                target = "" if file.path == "AGENTS.md" else f" --to {file.path}"
                yield (
                    f"{where}, where it is shared: `carpeos share --remove {line.shared_as}{target}` takes it out "
                    "of the file, though not out of git's history or your teammates' clones"
                )
            elif wanted and wanted in searchable(line.statement):
                yield f"{where}, a line of a rule file that has the text"
