"""A decision goes in, is reversed, and comes back with its source: python examples/first_memory.py"""

import tempfile

from carpeos_adapters import open_memory

with tempfile.TemporaryDirectory() as home, open_memory(home, project="shop") as memory:
    memory.capture("Always use npm in this repo. Now add the lockfile.", session_id="monday")
    memory.capture("We should use yarn for everything.", speaker="assistant", session_id="monday")
    memory.capture("From now on use pnpm instead of npm.", session_id="friday")

    for hit in memory.search("npm or yarn?", include_outdated=True):
        print(f"{hit.status}: {hit.statement} ({hit.source.speaker}, {hit.source.session_id})")
