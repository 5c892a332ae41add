"""What reads sessions, and when it last failed."""

from collections.abc import Iterator

from carpeos.domain.record import local_time
from carpeos_adapters.home.doctor.check import Check
from carpeos_adapters.home.reading import awaits_consent, last_failure, may_send, reads_by_itself
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.models.llm.reader import HOST, name_of


def reader_summary(settings: Settings) -> str:
    if awaits_consent(settings):
        return "off until you agree to whole sessions being sent (`carpeos config set allow_network on`)"
    if not may_send(settings):
        return "off (`carpeos setup run --apply --reader host` turns it on)"
    model = name_of(settings.text("extractor_model"))
    who = "the Claude Code or Codex that a session was said to" if model == HOST else model
    when = "once the session has ended or is idle" if reads_by_itself(settings) else "in `carpeos agentic run` alone"
    return f"{who}, {when}"


def check_reader(launcher: Launcher) -> Iterator[Check]:
    settings, failure = Settings(launcher.home), last_failure(launcher.home)
    summary = f"Sessions' reader: {reader_summary(settings)}."
    summary += f" It last failed at {local_time(failure.time)}: {failure.cause}" if failure else ""
    if awaits_consent(settings):
        yield Check("reader", "warning", summary, launcher.typed("config", "set", "allow_network", "on"))
    elif failure and failure.in_a_row and may_send(settings):
        yield Check("reader", "warning", summary, launcher.typed("agentic", "flush", "--all-zones"))
    else:
        yield Check("reader", "ok", summary)
