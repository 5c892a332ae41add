"""One event at which a host asks `recall-hook`: what it sent, whose memory may answer, and how to answer."""

import os

from carpeos import quick_json
from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.hosts.registry import host_of
from carpeos_cli.hooks.call import HookCall, peek

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos_adapters.home.settings import Settings


class Occasion:
    def __init__(self, call: HookCall) -> None:
        self.call = call
        self.sent = call.read_payload()
        self.payload = peek(self.sent)
        if not self.payload:
            raise InvalidInput("The hook's payload is not a JSON object.")
        self.host = host_of(self.payload, call.provider)
        self.event, self.moment = self.host.event_of(self.payload)
        self.cwd = self.payload.folder or os.getcwd()

    @property
    def listener(self) -> str:
        """Whose history an answer goes into. A subagent has its parent's session id, and a history of its own."""
        return "/".join(filter(None, (self.payload.session, self.payload.label("agent_id"))))

    def zone(self) -> "tuple[ZoneFolder, Settings] | None":
        """None during a pause, in an excluded folder, off the record, and before anything was stored."""
        from carpeos_adapters.home.routing import Routes
        from carpeos_adapters.home.settings import Settings, switched_off

        if switched_off("CARPEOS_CAPTURE"):
            return None
        settings = Settings(self.call.home)
        # A prompt may throw the session's switch, so there its words decide.
        session = None if self.moment == "prompt" else self.payload.session
        routes = Routes(settings, self.call.flags.get("--trust-zone"))
        zone = routes.route(self.cwd, session=session) if routes.agree_on(self.payload.folders) else None
        folder = ZoneFolder(self.call.home, zone) if zone else None
        return (folder, settings) if folder and os.path.exists(folder.public_key) else None

    def answer(self, context: str = "", notice: str = "") -> None:
        """`context` is for the model and `notice` for the person."""
        _print(self.host.answer(self.event, context, notice))

    def refuse(self, reason: str, notice: str = "") -> None:
        """Before a tool call: it does not run, and the model is given the reason."""
        _print(self.host.refusal(self.event, reason, notice))


def _print(answer: dict[str, object]) -> None:
    if answer:
        print(quick_json.dumps(answer), flush=True)
