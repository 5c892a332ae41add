"""Where and until when the person says that a thing holds: on this branch, in this app, until Friday."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache

import attrs

from carpeos.domain.policies.text import cues
from carpeos.domain.policies.text.complaints import without_complaints
from carpeos.domain.policies.text.patterns import Pattern
from carpeos.domain.policies.text.quotation import blank_quotations
from carpeos.domain.policies.text.tokens import content


def _here(place: str) -> str:
    """Inside a rule, as in "commit to the current branch", the current one is whichever that may be."""
    return (
        rf"(?:(?<!not just )(?<!not only )«(?:on|in|for|inside|within|under|to) this"
        rf"|(?:^|«only |«just |«we are |«we're )(?:on|in|for) the current) {place}»"
        r"(?!,? (?:and|or|as well as) (?:[oi]n )?(?:(?:every|any|all|the) )+others?»)"
        rf"|«(?:this|the current) {place} only»|«(?:only|just) this {place}»"
        rf"|^this {place} (?:always |only |never )?(?:uses|must|should)»"
    )


_BRANCH = Pattern(
    _here(r"(?:\w+ )?branch"),
    r"«(?:sur|dans) cette branche»|«en esta rama»|«nes[st]a branch»|«(?:in|auf) diesem branch»|«в этой ветке»"
    r"|このブランチ|이 브랜치|(?:这个|本|当前)分支",
)
_PACKAGE = Pattern(
    _here(r"(?:app|application|package|(?:micro)?service|module|crate|workspace|lib(?:rary)?|sub-?project)"),
    r"«dans (?:cette app\w*|ce pa(?:quet|ckage))»|«en (?:esta app\w*|este paquete)»|«nes[st]e (?:app|pacote)»"
    r"|«in (?:dieser app|diesem paket)»|«в этом (?:приложении|пакете)»",
    r"この(?:アプリ|パッケージ)|이 (?:앱|패키지)|这个(?:应用|包|服务)",
)
_FOLDER = Pattern(
    _here(r"(?:folder|directory|dir|sub-?folder)"),
    r"«dans ce (?:dossier|répertoire)»|«en (?:esta carpeta|este directorio)»|«nes[st]a pasta»"
    r"|«in diesem (?:ordner|verzeichnis)»|«в этой (?:папке|директории)»",
    r"この(?:フォルダ|ディレクトリ)|이 (?:폴더|디렉[터토]리)|这个(?:目录|文件夹)",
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
_FOREIGN_MONTHS = (
    "enero janeiro januar janvier января",
    "febrero fevereiro februar février февраля",
    "marzo março märz mars марта",
    "abril april avril апреля",
    "mayo maio mai мая",
    "junio junho juni juin июня",
    "julio julho juli juillet июля",
    "agosto august août августа",
    "septiembre setembro september septembre сентября",
    "octubre outubro oktober octobre октября",
    "noviembre novembro november novembre ноября",
    "diciembre dezembro dezember décembre декабря",
)
_FOREIGN_UNTIL = r"(?:hasta el|até(?: [ao])?|bis(?: zum)?|jusqu'(?:à|au)|до) "
_FOREIGN_DATE = Pattern(
    rf"«{_FOREIGN_UNTIL}(?P<day>\d\d?)\.? (?:de )?(?P<month>\w+)",
    r"(?P<number>\d\d?)[月월] ?(?P<its_day>\d\d?)[日号일](?:まで|까지|之?前)",
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_END = Pattern(
    r"(?<!wait )(?<!waited )«(?:until+|til+|(?:(?<=today )|(?<!day ))(?<!mon )"
    r"thr(?:ough|u)) "
    r"(?:after |the |end of (?:day |the )?|eod |this |coming )*(?P<next>next )?"
    rf"(?:(?P<iso>\d{{4}}-\d\d-\d\d)|(?:(?P<weekday>{'|'.join(_WEEKDAYS)})(?:day|s|sday|nesday|rs|rsday|urday)?»,? ?)?"
    rf"(?:(?P<month>{_MONTH}) (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?»"
    rf"|(?P<day_first>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month_last>{_MONTH})»"
    r"|(?P<ordinal>\d\d?)(?:st|nd|rd|th)(?=$|[.;!]|,(?! then»))|(?P<slashed>\d\d?/\d\d?)(?=$|[,.;!]))?"
    r"(?:,? (?P<year>20\d\d))?"
    r"(?P<named>tomorrow|weekend|week|month|year|january|february|march|april|may»|june|july|august|september|october"
    r"|november|december|q[1-4])?)",
    r"«(?:for the rest of (?:the|this)|(?:just|only|for) (?:for )?this|^this) (?P<rest>week|month|year)»",
    rf"«for the next (?:(?P<count>\d\d?|{'|'.join(_COUNTS)}) )?(?P<unit>day|week|month)s?»",
)
# The time of the data, and not of the rule.
_A_PERIOD_OF_DATA = Pattern(
    r"«(?:show|display|list|(?:pre)?(?:fetch|load)|forecast|return)s? [^,.;]{1,60} for the next»",
    r"«(?:valid|editable|refundable|billed) until (?:the )?end of»",
    r"«(?:keep|retain|store|cache) (?:[\w-]+ ){0,2}(?:backups|logs|records|snapshots|data) until (?:the )?end of»",
)
_BAN_FOR_THIS_WEEK = Pattern(r"((?:^|[,.] )(?:no|don'?t|do not) [^,.;]{1,60} )this (week|month)(?=$|[,.;!])")
_BAN_BEFORE_A_DATE = Pattern(
    rf"(«(?:no|not|never|don'?t)»[^,.;]{{1,80}} )before (?={_MONTH} \d|\d{{4}}-\d\d-|\d\d?\w* (?:of )?{_MONTH})"
)
# A pattern that ignores case takes these for ASCII letters, and `lower` does not make them so.
_AS_MATCHED = str.maketrans("İıſ", "iis")
_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_SAYS_THAT_IT_HOLDS = Pattern(
    r"«(?:goes|applies|apply|holds|true|same|valid|counts|lasts|rule|the (?:ban|freeze)|only|just|btw|tho|is|that's)»"
)
_SPEAKS_OF_THE_LAST = Pattern(r"(?:but )?(?:this|that)(?:'?s| is| goes| applies| only)»[^,]+(?=,)")
_LEADING = Pattern(
    r"(?:(?:and|also|but|btw|ok|just|only|while|we'?re|we are),? )*(?:on|in|for|inside|within|across) "
    r"(?:this|our|all (?:of )?my) (?:\w+ (?=branch))?\w+(?: only)?[,:]? "
)
_GLOBALLY = Pattern(
    r"^globally[:,]|, globally\W*$|«(?:goes|applies|holds|this is|that's) (?:globally|global|everywhere i)»",
    r"^all (?:of )?my (?:repos|projects) (?:must|should|need)»",
    r"«(?:en todos mis|em todos os meus|in allen meinen|dans tous mes) (?:repo|dépôt)\w*",
)
_INSTALLS_GLOBALLY = Pattern(r"«install\w* [^.]{0,80}, globally\W*$")
_NOT_EVERY_PROJECT = Pattern(
    r"«(?:not|n't) (?:\w+ ){0,2}(?:all|every|across)»|«only (?:in|for) this»",
    r"«(?:unlike|(?:al)?though|whereas) (?:in )?(?:all|every)»|«other \w+ (?:use|are|have)»",
)
_AS_AN_OBJECT = Pattern(
    r"«(?!(?:in|into|inside|within|from|on|for|across|to|of|throughout|with|"
    r"and|or|like|as|mean|is|that'?s|covers|includes)»)"
    r"\w+ (?:all|any|every|each)$"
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
    demand = without_complaints(text)
    words = blank_quotations((demand if demand == text or content(demand) else text).replace("’", "'"))
    ends = _END.regex.finditer(_A_PERIOD_OF_DATA.removed_from(_with_ends_in_english(words)))
    last_days = (_last_day(found, said_at.date()) for found in ends) if said_at else ()
    last_day = next(filter(None, last_days), None)
    return Limits(
        on_this_branch=_BRANCH.within(words),
        in_this_package=_PACKAGE.within(words),
        in_this_folder=_FOLDER.within(words),
        globally=_GLOBALLY.within(_INSTALLS_GLOBALLY.removed_from(words)),
        until=datetime.combine(last_day, time(23, 59, 59), said_at.tzinfo) if last_day and said_at else None,
    )


def is_for_every_project(statement: str) -> bool:
    """In "always build all projects" they are what the rule is about, and not where it holds."""
    words = blank_quotations(statement)
    if not cues.EVERY_PROJECT.within(words) or _NOT_EVERY_PROJECT.within(words):
        return False
    return any(
        " my " in found[0] or not _AS_AN_OBJECT.within(words[: found.start()][-40:] + found[0].split()[0])
        for found in cues.EVERY_PROJECT.regex.finditer(words)
    )


def is_only_a_limit(sentence: str) -> bool:
    """As in "goes for all my repos", which says how far the sentence beside it reaches."""
    if len(sentence) > _LONGEST_RIDER or cues.ABSOLUTE.within(sentence):
        return False
    if first_clause := _SPEAKS_OF_THE_LAST.regex.match(sentence):
        sentence = first_clause[0]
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
    words = _BAN_FOR_THIS_WEEK.regex.sub(r"\1for this \2", words)
    words = _FOREIGN_DATE.regex.sub(_date_in_english, words)
    for day, names in zip(_WEEKDAYS, _FOREIGN_WEEKDAYS, strict=True):
        *spelt, kanji, hangul, numeral = names.split()
        until = rf"(?i)\b{_FOREIGN_UNTIL}(?:{'|'.join(spelt)})\b"
        if any(name in words.lower() for name in names.split()):
            words = re.sub(
                rf"{until}|{kanji}曜日?まで|{hangul}요일까지|到(?:周|星期){numeral}", f" until {day} ", words
            )
    return words


def _date_in_english(found: re.Match[str]) -> str:
    for number, (month, names) in enumerate(zip(_MONTHS, _FOREIGN_MONTHS, strict=True), 1):
        if int(found["number"] or 0) == number or (found["month"] or "").lower() in names.split():
            return f" until {month} {found['day'] or found['its_day']} "
    return found[0]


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
    if numbers := parts["ordinal"] or parts["slashed"]:
        return _next_day_with(sorted(map(int, numbers.split("/"))), today)
    if parts["weekday"]:
        ahead = (_WEEKDAYS.index(parts["weekday"]) - today.weekday() - 1) % 7 + 1
        is_this_week = today.weekday() + ahead < 7
        return today + timedelta(days=ahead + (7 if parts["next"] and is_this_week else 0))
    if parts["unit"]:
        count = int(parts["count"]) if parts["count"].isdigit() else _COUNTS.get(parts["count"], 1)
        return today + timedelta(days=count * _DAYS_IN[parts["unit"]])
    is_to_its_end = "end of" in found[0].lower() or found[0].lower().startswith("thr")
    return _end_of(parts["named"] or parts["rest"], today, is_to_its_end=is_to_its_end)


def _next_day_with(numbers: list[int], today: date) -> date | None:
    """For "the 15th", and for "3/4", which is whichever of its two readings comes first."""
    coming = (today + timedelta(days=ahead) for ahead in range(366))
    return next((day for day in coming if numbers in ([day.day], sorted([day.day, day.month]))), None)


def _end_of(period: str, today: date, *, is_to_its_end: bool) -> date | None:
    """Until next week is to the end of this one, and until March to the end of February."""
    if period.startswith("q"):
        period = _MONTHS[int(period[1]) * 3 - (1 if is_to_its_end else 3)]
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
