"""A project's lessons, kept sealed beside its brief in the form that a hook reads without opening the store."""

from carpeos import quick_json
from carpeos.app.context.brief import Item, Told
from carpeos_adapters.crypto.keys import Keyring
from carpeos_adapters.home.briefs.ready import cache_name
from carpeos_adapters.home.briefs.sessions import Session
from carpeos_adapters.storage.cache import SealedCache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from carpeos.domain.lesson import Lesson

_PREFIX = "ready-lessons-2-"
_MOST_LESSONS = 500


class ReadyLessons:
    def __init__(self, cache: SealedCache, keyring: Keyring, address: str) -> None:
        self._cache, self._name = cache, cache_name(_PREFIX, address, keyring)

    def save(self, lessons: "Sequence[Lesson]", head: str, rules: object) -> None:
        """They hold at that head of the log and by those folder rules, as the brief does."""
        rows = [
            {
                "item": (each.id, "lesson", each.said_at.timestamp(), each.statement, "", each.source.session_id),
                "errors": each.errors,
                "edits": (each.source.provider, each.edited, each.tried_from.timestamp(), each.fixed_at.timestamp()),
            }
            for each in lessons[:_MOST_LESSONS]
        ]
        if rows:
            self._cache.save(self._name, quick_json.dumps([head, rules, rows]).encode())
        else:
            self._cache.delete(self._name)

    def reminder(self, output: str, heads: list[str | None], rules: object, session: Session) -> Told | None:
        """For an error in that text, unless the session knows the lesson. None when the lessons are out of date."""
        if not (content := self._cache.load(self._name)):
            return Told()
        from carpeos.app.context.lesson_reminder import best_for, lesson_reminder

        head, saved_rules, rows = quick_json.loads(content)
        if head not in heads or saved_rules != rules:
            return None
        best = best_for(output, [row["errors"] for row in rows])
        if best is None or session.knows(lesson := Item(*rows[best]["item"])):
            return Told()
        return lesson_reminder(lesson, _written(lesson.session or "", *rows[best]["edits"]))


def _written(session: str, provider: str, paths: list[str], start: float, end: float) -> list[str]:
    if not paths:
        return []
    from carpeos_adapters.hosts.edits import lines_added
    from carpeos_adapters.hosts.registry import host_named

    return lines_added(host_named(provider), session, paths, start, end)
