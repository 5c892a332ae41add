"""`carpeos sync join`, and `init`, `invite`, `leave` and `credential-hash`: which remote a zone syncs to."""

import hashlib
import os

import attrs
import click

from carpeos.errors import CarpeOSError, NotFound
from carpeos_adapters.crypto.keys import Keyring, is_new
from carpeos_adapters.crypto.recovery import put_back_keyring
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.sync import join as pairing
from carpeos_adapters.home.sync.credentials import read_token
from carpeos_adapters.home.sync.invite import Invite
from carpeos_adapters.hosts.setup.timer import Timer
from carpeos_adapters.remotes.addresses import canonical, is_folder, needs_token
from carpeos_cli.invocation import Invocation, invoked
from carpeos_cli.output import counted, note, one_line, plain
from carpeos_cli.parameters import yes_option
from carpeos_cli.questions import read_secret

_ONE_PERSON = "Sync is for one person's devices: each of them can read every raw turn. For a team, use `carpeos share`."

credential_file = click.option(
    "--credential-file", metavar="FILE", help="A file, mode 0600, that holds a Worker's token."
)


@click.command()
@click.option("--remote", metavar="URL", required=True, help="Where to sync to.")
@credential_file
@click.option("--new-key", is_flag=True, help="Begin under a new key, which shuts out every earlier invite.")
@yes_option
@invoked
def init(invocation: Invocation, remote: str, credential_file: str | None, new_key: bool, yes: bool) -> None:
    """Start syncing this zone, and print the invite for other devices.

    \b
    carpeos sync init --remote ~/Dropbox/carpeos
    carpeos sync init --remote "s3://bucket/carpeos?endpoint=https://ACCOUNT.r2.cloudflarestorage.com"
    carpeos sync init --remote https://sync.example.workers.dev --credential-file token.txt

    S3 uses the usual AWS credentials.
    """
    remote = canonical(remote)
    upload = preview_upload(invocation, remote, ask=not yes)
    invite = pairing.start(invocation.sync, remote, token_for(remote, credential_file), new_key=new_key)
    if not invocation.as_json:
        note(f"Zone {invocation.memory.zone} now syncs to {plain(remote)}. `carpeos sync once` sends what it holds.")
    _emit_invite(invocation, invite, turns_by_project=upload)
    _offer_timer(invocation, ask=not yes)


@click.command()
@invoked
def invite(invocation: Invocation) -> None:
    """Print the invite again."""
    _emit_invite(invocation, pairing.invite_to(invocation.sync))


@click.command(context_settings={"allow_extra_args": True})
@click.option("--remote", metavar="URL", help="Where the remote is, if elsewhere on this device.")
@credential_file
@yes_option
@invoked
def join(invocation: Invocation, remote: str | None, credential_file: str | None, yes: bool) -> None:
    """Read an invite from stdin and join, keeping what this home has.

    The zone is the one that the invite names, unless --trust-zone names another. Sync is for one person's devices:
    it carries every raw turn, under one key. A team shares through git, with `carpeos share`.
    """
    if click.get_current_context().args:
        raise click.UsageError(
            "The invite is read from stdin, to keep it out of your shell's history. Paste it when asked."
        )
    given = Invite.decode(read_secret(invocation, "Paste the invite"))
    address = canonical(remote or given.link.remote)
    if is_folder(address) and not os.path.isdir(address):
        raise NotFound(f"The remote folder {address} is not on this device. Say where it is here with --remote.")
    link = attrs.evolve(given.link, remote=address, token=token_for(address, credential_file) or given.link.token)
    if not pairing.check_invite(Invite(given.key, link)) and not invocation.as_json:
        note("The remote holds nothing of this zone yet. If it should, check the address, or wait for it to arrive.")
    invocation.trust_zone = invocation.trust_zone or os.environ.get("CARPEOS_TRUST_ZONE") or link.zone
    folder = ZoneFolder(invocation.home, invocation.trust_zone)
    if not is_new(folder) and put_back_keyring(folder, Keyring(given.key)) and not invocation.as_json:
        note("The zone's key was lost, and the invite has put it back.")
    if not invocation.as_json:
        note(_ONE_PERSON)
    upload = preview_upload(invocation, address, ask=not yes)
    pairing.join(invocation.sync, Invite(given.key, link))
    zone = invocation.memory.zone
    flag = "" if zone == DEFAULT_ZONE else f" --trust-zone {zone}"
    invocation.emit(
        {"trust_zone_id": zone, "remote": address, "turns_by_project": upload, "note": _ONE_PERSON},
        f"Zone {zone} now syncs to {plain(address)}. `carpeos sync once{flag}` makes the first exchange.",
    )
    _offer_timer(invocation, ask=not yes)


@click.command()
@invoked
def leave(invocation: Invocation) -> None:
    """Stop syncing this zone. Nothing is deleted, here or on the remote."""
    pairing.leave(invocation.sync)
    invocation.emit({"enabled": False}, f"Sync is off for zone {invocation.memory.zone}.")


@click.command("credential-hash")
@credential_file
@invoked
def credential_hash(invocation: Invocation, credential_file: str | None) -> None:
    """Print a token's hash, which is all that the Worker needs to know."""
    if not credential_file:
        raise click.UsageError("Name the file that holds the token with --credential-file.")
    digest = hashlib.sha256(read_token(credential_file).encode()).hexdigest()
    invocation.emit({"hash_algorithm": "sha-256", "token_hash_sha256": digest}, digest)


def preview_upload(invocation: Invocation, remote: str, *, ask: bool) -> dict[str, int]:
    """Says on stderr what the remote will get, before anything goes. A person at a terminal may still decline."""
    upload, is_asked = invocation.sync.replica.turns_by_project(), ask and invocation.is_interactive
    if upload and (is_asked or not invocation.as_json):
        note(f"All of zone {invocation.zone} will be uploaded to {plain(remote)}, encrypted:")
        note("\n".join(f"  {one_line(project)}: {counted(turns, 'turn')}" for project, turns in upload.items()))
        note("A zone syncs whole. To keep these here, sync another --trust-zone.")
    if upload and is_asked:
        click.confirm("Go on?", abort=True, err=True)
    return upload


def _offer_timer(invocation: Invocation, *, ask: bool) -> None:
    timer = Timer(invocation.home)
    if invocation.as_json or timer.status().installed:
        return
    if (
        ask
        and invocation.is_interactive
        and click.confirm("Sync every 30 minutes, with a timer?", default=True, err=True)
    ):
        try:
            timer.install()
            note("The timer is on.")
        except CarpeOSError as error:
            # Sync is set up all the same.
            note(plain(str(error)))
    else:
        note("Nothing syncs by itself yet: `carpeos agentic timer install` syncs every 30 minutes.")


def token_for(remote: str, path: str | None) -> str | None:
    return read_token(path) if path and needs_token(remote) else None


def _emit_invite(invocation: Invocation, invite: Invite, **more: object) -> None:
    """Only the invite goes to stdout, so that it can be piped to `sync join`."""
    if not invocation.as_json:
        note("Give this invite to `carpeos sync join` on your other devices. It holds the key: treat it as a password.")
        note("Keep a copy, as it alone gets your memory back from the remote.\n")
    data = {"invite": invite.encode(), "remote": invite.link.remote, "trust_zone_id": invocation.memory.zone}
    invocation.emit(data | more, invite.encode())
