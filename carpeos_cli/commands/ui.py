"""`carpeos ui`."""

import os
import sys
import threading
from contextlib import suppress

import click

from carpeos_cli.invocation import Invocation, invoked


@click.command("ui")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Where to listen.  [default: a free one]")
@click.option("--no-open", "--no-browser", "no_open", is_flag=True, help="Only print the address.")
@invoked
def command(invocation: Invocation, port: int, no_open: bool) -> None:
    """See and correct your memory in the browser.

    The page is served to this machine alone, and the command ends when you close it.
    """
    import webbrowser

    from carpeos_cli.viewer.served import served_for
    from carpeos_cli.viewer.server import Viewer

    viewer = Viewer(served_for(invocation), port)
    start = "#all" if invocation.all_projects else ""
    url = viewer.url + start
    with suppress(KeyboardInterrupt):
        invocation.emit({"url": url}, f"Your memory is at {url}\nClose the page, or press Ctrl-C, to stop.")
        if not (no_open or invocation.as_json) and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[viewer.single_use_url + start], daemon=True).start()
        viewer.serve_while_open()


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
