"""Where and until when the person says that a thing holds: on this branch, in this app, until Friday."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache

import attrs

from carpeos.domain.policies.text import cues
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.tokens import content

_ONLY_HERE = r"(?<!not just )(?<!not only )«(?:on|in|for|inside|within|under|to) (?:this|the current) "
_BRANCH = Pattern(
    rf"{_ONLY_HERE}(?:\w+ )?branch»|«this branch only»|«(?:only|just) this branch»",
    r"«(?:sur|dans) cette branche»|«en esta rama»|«(?:in|auf) diesem branch»|«в этой ветке»"
    r"|このブランチ|이 브랜치|(?:这个|本|当前)分支",
)
_PACKAGE = Pattern(
    rf"{_ONLY_HERE}(?:app|application|package|service|module|crate|workspace|library|sub-?project)»",
    r"^this (?:app|package|service|module|crate) (?:always |only |never )?(?:uses|must|should)»",
    r"«dans cette app\w*»|«en esta app\w*»|«in dieser app»|この(?:アプリ|パッケージ)|이 (?:앱|패키지)"
    r"|这个(?:应用|包|服务)",
)
_FOLDER = Pattern(
    rf"{_ONLY_HERE}(?:folder|directory|dir|sub-?folder)»",
    r"«dans ce dossier»|«en esta carpeta»|«in diesem ordner»|この(?:フォルダ|ディレクトリ)|이 폴더|这个(?:目录|文件夹)",
)
_PROJECT = Pattern(r"«(?:this|our) (?:repo|repository|project|codebase|monorepo)»")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_FOREIGN_WEEKDAYS = (
    "lunes segunda montag lundi понедельника 月 월 一",
    "martes terça dienstag mardi вторника 火 화 二",
    "miércoles quarta mittwoch mercredi среды 水 수 三",
    "jueves quinta donnerstag jeudi четверга 木 목 四",
    "viernes sexta freitag vendredi пятницы 金 금 五",
    "sábado samstag samedi субботы 土 토 六",
    "domingo sonntag dimanche воскресенья 日 일 日",
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_END = Pattern(
    r"«(?:until|till|til|through|thru) (?:after |the |end of (?:day |the )?|eod |this |coming )*(?P<next>next )?"
    rf"(?:(?P<iso>\d{{4}}-\d\d-\d\d)|(?:(?P<weekday>{'|'.join(_WEEKDAYS)})(?:day|s|sday|nesday|rs|rsday|urday)?»,? ?)?"
    rf"(?:(?P<month>{_MONTH}) (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?»"
    rf"|(?P<day_first>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month_last>{_MONTH})»)?(?:,? (?P<year>20\d\d))?"
    r"(?P<named>tomorrow|weekend|week|month|year|january|february|march|april|june|july|august|september|october"
    r"|november|december)?)",
    r"«(?:for the rest of (?:the|this)|(?:just|only|for) (?:for )?this|^this) (?P<rest>week|month|year)»",
    rf"«for the next (?:(?P<count>\d\d?|{'|'.join(_COUNTS)}) )?(?P<unit>day|week|month)s?»",
)
_BAN_BEFORE_A_DATE = Pattern(
    rf"(«(?:no|not|never|don'?t)»[^,.;]{{1,80}} )before (?={_MONTH} \d|\d{{4}}-\d\d-|\d\d?\w* (?:of )?{_MONTH})"
)
# A pattern that ignores case takes these for ASCII letters, and `lower` does not make them so.
_AS_MATCHED = str.maketrans("İıſ", "iis")
_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_SAYS_THAT_IT_HOLDS = Pattern(r"«(?:goes|applies|apply|holds|true|same|valid|counts|rule|only|just|btw|is|that's)»")
_LEADING = Pattern(
    r"(?:(?:and|also|but|btw|ok|just|only|while|we'?re|we are),? )*(?:on|in|for|inside|within|across) "
    r"(?:this|our|all (?:of )?my) (?:\w+ (?=branch))?\w+(?: only)?[,:]? "
)
_GLOBALLY = Pattern(
    r"^globally[:,]|, globally\W*$|«(?:goes|applies|holds|this is|that's) (?:globally|global|everywhere i)»"
)
_NOT_JUST_HERE = Pattern(r"«not (?:just|only) (?:here|this one)»")
_LONGEST_RIDER = 80


@attrs.frozen(kw_only=True)
class Limits:
    on_this_branch: bool = False
    in_this_package: bool = False
    in_this_folder: bool = False
    globally: bool = False
    until: datetime | None = None


def limits_in(text: str, said_at: datetime | None) -> Limits:
    words = _with_ends_in_english(blank_quotations(text.replace("’", "'")))
    last_days = (_last_day(found, said_at.date()) for found in _END.regex.finditer(words)) if said_at else ()
    last_day = next(filter(None, last_days), None)
    return Limits(
        on_this_branch=_BRANCH.within(words),
        in_this_package=_PACKAGE.within(words),
        in_this_folder=_FOLDER.within(words),
        globally=_GLOBALLY.within(words),
        until=datetime.combine(last_day, time(23, 59, 59), said_at.tzinfo) if last_day and said_at else None,
    )


def is_only_a_limit(sentence: str) -> bool:
    """As in "goes for all my repos", which says how far the sentence beside it reaches."""
    if len(sentence) > _LONGEST_RIDER or cues.ABSOLUTE.within(sentence):
        return False
    rest = sentence
    for limit in (cues.EVERY_PROJECT, _GLOBALLY, _NOT_JUST_HERE, _BRANCH, _PACKAGE, _FOLDER, _END):
        rest = limit.removed_from(rest)
    return rest != sentence and not content(_SAYS_THAT_IT_HOLDS.removed_from(rest))


def after_the_place(sentence: str) -> str | None:
    """What is left of a sentence that opens by saying where it holds, with or without a comma."""
    opening = _LEADING.regex.match(sentence)
    places = (cues.EVERY_PROJECT, _PROJECT, _BRANCH, _PACKAGE, _FOLDER)
    return sentence[opening.end() :] if opening and any(each.within(opening[0]) for each in places) else None


@lru_cache(maxsize=30_000)  # The rules and the encoder each ask about the same sentences.
def before_the_end(sentence: str, said_at: datetime | None) -> str | None:
    """What is left of a sentence that names its last day."""
    return without_the_end(sentence).strip(" ,") if limits_in(sentence, said_at).until else None


def without_the_end(statement: str) -> str:
    return _END.regex.sub(lambda found: "" if any(found.groupdict().values()) else found[0], statement)


def _with_ends_in_english(words: str) -> str:
    """A ban "before March 9" ends as one "until March 9" does."""
    words = _BAN_BEFORE_A_DATE.regex.sub(r"\1until ", words)
    for day, names in zip(_WEEKDAYS, _FOREIGN_WEEKDAYS, strict=True):
        *spelt, kanji, hangul, numeral = names.split()
        until = rf"(?i)\b(?:hasta el|até(?: [ao])?|bis(?: zum)?|jusqu'(?:à|au)|до) (?:{'|'.join(spelt)})\b"
        if any(name in words.lower() for name in names.split()):
            words = re.sub(
                rf"{until}|{kanji}曜日?まで|{hangul}요일까지|到(?:周|星期){numeral}", f" until {day} ", words
            )
    return words


def _last_day(found: re.Match[str], today: date) -> date | None:
    parts = {name: (value or "").translate(_AS_MATCHED).lower() for name, value in found.groupdict().items()}
    try:
        if parts["iso"]:
            return date.fromisoformat(parts["iso"])
        if month := parts["month"] or parts["month_last"]:
            day = date(
                int(parts["year"] or today.year), _MONTHS.index(month[:3]) + 1, int(parts["day"] or parts["day_first"])
            )
            return day if day >= today or parts["year"] else day.replace(year=today.year + 1)
    except ValueError:
        return None
    if parts["weekday"]:
        ahead = (_WEEKDAYS.index(parts["weekday"]) - today.weekday() - 1) % 7 + 1
        is_this_week = today.weekday() + ahead < 7
        return today + timedelta(days=ahead + (7 if parts["next"] and is_this_week else 0))
    if parts["unit"]:
        count = int(parts["count"]) if parts["count"].isdigit() else _COUNTS.get(parts["count"], 1)
        return today + timedelta(days=count * _DAYS_IN[parts["unit"]])
    return _end_of(parts["named"] or parts["rest"], today, is_to_its_end="end of" in found[0].lower())


def _end_of(period: str, today: date, *, is_to_its_end: bool) -> date | None:
    """Until next week is to the end of this one, and until March to the end of February."""
    if period[:3] in _MONTHS:
        month = _MONTHS.index(period[:3]) + 1
        first = date(today.year + (month < today.month + (not is_to_its_end)), month, 1)
        return _end_of("month", first, is_to_its_end=True) if is_to_its_end else first - timedelta(days=1)
    return {
        "tomorrow": today + timedelta(days=1),
        "week": today + timedelta(days=6 - today.weekday()),
        "weekend": today + timedelta(days=6 - today.weekday()),
        "month": today.replace(day=calendar.monthrange(today.year, today.month)[1]),
        "year": today.replace(month=12, day=31),
    }.get(period)
