"""The proxy variables, as HTTP clients need them."""

import os


def spell_out_socks() -> None:
    """Desktops write `socks://` for SOCKS5, a scheme at which httpx refuses to start."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks", "socks5", 1)
