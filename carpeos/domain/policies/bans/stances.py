"""Cuts a rule into what it forbids, what it asks for, and the rest."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

import attrs

from carpeos.domain.policies.text.patterns import CJK, Pattern
from carpeos.domain.regexes import lazy_regex

Stance = Literal["forbids", "asks", "explains", "describes", "if", "except"]

_CODE = lazy_regex(r"`[^`]+`")
_QUOTED = lazy_regex(r"""(?<!\w)(?:"([^"]{1,80})"|'([^']{1,80})'|“([^”]{1,80})”|「([^」]{1,80})」)(?![a-z])""")
_BREAK = lazy_regex(r"((?<=[^\s./])\.(?:\.\.)?(?=\s|$)|[!?]+(?=\s|$)|[;,:](?=\s|$)|\s[-–]\s|[—()（）。、，；！：\n])")

_FORBIDS = (
    r"«(?:never|nvr|do ?n'?o?t|(?:must|should|may|can|shall|wo) ?n'?o?t|can't|no longer|not?|nor|neither|stop|quit"
    r"|avoid"
    r"|refrain from|nobody|no one|nothing(?= (?:in|under|gets|goes))|under no circumstances|instead of|rather than|ban"
    r"|ditch|enough with"
    r"|(?:forbidden|not allowed|banned) (?:to|from)|(?:ask|check|confirm|tell me)(?: with)?(?: me"
    r"| us)?(?: first)? before"
    r"|(?:approval|permission|confirmation|ok) before"
    r"|(?:moved|switched|migrated|moving|switching|migrating) (?:away from|off(?: of)?|from)|we (?:dropped|removed"
    r"|ditched)"
    r"|nunca|jam[aá]s|nada de|prohibido|proibido|evita|evite|n[aã]o|jamais|ne|pas|interdit de|non|mai"
    r"|en (?:vez|lugar) de|em vez de|au lieu de|invece di|nie|niemals|nicht|kein(?:e[nr]?)?|(?:an)?statt|nooit|geen"
    r"|niet"
    r"|никогда|не|нельзя|никаких|вместо)»|«n'(?=[a-zé])|(?<= )over(?= \S+$)"
    r"|不要|不准|不许|不能|不得|不用|不可以?|别|別(?=[用改动動碰])|严禁|请勿|切勿|而不是|禁止(?= ?[^\sでだ])"
)
_FORBIDDING = Pattern(_FORBIDS)
_KEEPS_AWAY = r"«(?:hands off|(?:stay|keep) (?:out of|away from|off)|finger weg von)»"
_ASKS = (
    r"«(?:always|only|use|prefer|just|stick (?:to|with)|go through|you (?:can|may)|feel free|instead(?! of)"
    r"|siempre|usa|sempre|toujours|utilise[zr]?|immer|nur|sondern|всегда|только|используй(?:те)?)»|请用|改用|统一用"
    r"|只用"
)
_EXPLAINS = (
    r"«(?:because|cause|cuz|bc|since|it'?s|it (?=[a-z]+(?:s|ed|'ll)»|will|can)|they(?:'re)?|that'?s|which|so|otherwise"
    r"|or (?:it|you|else|we)|i(?:'ll|'m|'ve)?|we(?:'re|'ll|'ve)?|but|porque|weil|parce)»"
)
_IF = (
    r"«(?:without|w/o|unless|until|if|when(?:ever)?|before|after|while|once|during|to (?:make|get|fix)"
    r"|sin|sans|ohne|sem|без)»"
)
_EXCEPT = r"«(?:except(?: for)?|other than|apart from|besides|excepto|salvo|sauf|außer|кроме)»"
_MARK = Pattern(
    rf"(?P<away>{_KEEPS_AWAY})|(?P<forbids>{_FORBIDS})|(?P<asks>{_ASKS})|(?P<if>{_IF})|(?P<except>{_EXCEPT})"
    rf"|(?P<explains>{_EXPLAINS})"
)
# Wordings in which the thing comes first. Each is turned round, with the verb that it implies.
_TURNED = [
    (Pattern(source), turned)
    for source, turned in (
        (
            r"^(.*?)«(?:moved|switched|migrated|moving|switching|migrating) (?:away )?from (.+?) to (.+)",
            r"\1 never \2 only \3",
        ),
        (r"^(?:the )?(?:ban|freeze) (?:on|against) (.+?) (?:is|was|has been) (?:now )?lifted»", r"you may \1"),
        (r"^(.*?)«(?:replaced?) (.+?) with (.+)", r"\1 never \2 only \3"),
        (r"^(.*?)«(?:leave|keep) (.+?) (?:alone|untouched|as[ -]is|as (?:it is|they are))»", r"\1 never touch \2"),
        (r"^(.*?)«keep (.+?) out of (?:git|the repo|commits|version control)»", r"\1 never commit \2"),
        (r"^(.*?)«(?:leave) (.+?) to (?:me|us|ci|the \w+)»", r"\1 never \2"),
        (r"^(.*?)«leave (\S+\.\w+) to .*", r"\1 never edit \2"),
        (r"^(?:why (?:do|would) you keep|i'm (?:tired|sick) of you) (.+)", r"never \1"),
        (r"^(\S+) ?(?:→|->|=>) ?(\S+)$", r"never \1 only \2"),
        (r"^(?:forget(?: about)?|drop|get rid of) (\S+)$", r"never use \1"),
        (
            r"^(\S+(?: (?:and|or) \S+)?) (?:is|are) (?:gone|dead|out|retired|deprecated)(?: now| here)?$",
            r"never use \1",
        ),
        (r"^(?:.* )?treat (.+?) as (?:read[- ]?only|frozen|immutable|off[- ]limits)", r"never touch \1"),
        (r"^(.+?)(?: is| are|'s| =)? (?:\w+ly )?(?:off[- ]limits|hands[- ]off|a no[- ]go)»", r"never touch or run \1"),
        (r"^(.+?) (?:is|are|stays?) (?:\w+ly )?(?:read[- ]?only|frozen|untouchable|sacred|tabu)»", r"never touch \1"),
        (r"^(.+?) (?:is|are) (?:append[- ]only|immutable)»", r"never edit existing \1"),
        (
            r"^(.+?)(?: is| are| ist| est| está)? (?:\w+ly )?(?:banned|forbidden|prohibited|disallowed|not (?:allowed"
            r"|permitted|ok(?:ay)?)|verboten|interdite?|prohibido|запрещ[её]н[оаы]?)»(?! to| from)(.*)",
            r"never use \1 \2",
        ),
        (
            r"^(.+?) (?:needs?|requires?) (?:my|explicit|human) (?:\w+ )?(?:approval|ok|sign-?off|permission)",
            r"never \1",
        ),
        (r"^(?:i|we)(?:'ll| will)? (?:do |handle )?(.+?) (?:myself|ourselves)»", r"never \1"),
        (
            r"^(?:i(?:'ll| will)? (?:handle|do)|let me(?: do| handle)?|only (?:i|ci|humans?)(?: can| may"
            r"| do(?:es)?)?) (.+)",
            r"never \1",
        ),
        (
            r"^(.+?) (?:is|are) (?:my job|mine|ci'?s job|(?:only )?for (?:humans|ci|me)|ci[- ]only"
            r"|something (?:only )?(?:i|we) do)",
            r"never \1",
        ),
        (r"^only (.+?) (?:when|if|after) (?:i|asked|told|explicitly|you're (?:asked|told))».*", r"never \1"),
        (r"^(.+?) only (?:when|if|after) (?:i|asked|told|explicitly|you're (?:asked|told))».*", r"never \1"),
        (
            r"^(.+?) (?:(?:only )?(?:happens?|go(?:es)?|runs?) (?:only )?|only )(?:from|via|through) (?:ci"
            r"|the pipeline)»",
            r"never \1",
        ),
        (r"^(.+?)(?:(?:is|are) )(?:fine|ok|okay|allowed|safe|good)»", r"you may \1"),
        (r"^(?!.*«(?:not?|never|don'?t)»)(.+?) (?:only|instead|please)$", r"only \1"),
        (r"^(.+?) ?(?:ではなく|じゃなく|でなく|の代わりに|말고|대신|아니라)て?(.*)", r"never \1 only \2"),
        (
            r"^(.+?)(?:ないで|ないこと|ないように|ない$|禁止(?:です|だ)?$|厳禁|ダメ|だめ|(?<=[るうすくむ])な$|やめて"
            r"|いけ(?:ない|ません)|(?-i: NG)"
            r"|지 ?마|지 ?말|금지|안 ?[돼됩된])",
            r"never \1",
        ),
        (r"^(.+?)(?:を ?使って|を ?使う|を ?使用|に統一|사용해|써|쓰세요|사용하세요)", r"only \1"),
    )
]
_WITHOUT_OBJECT = Pattern(
    r"(?:\W|«(?:ever|even|you|to|be|get|gets|want|need|try|should|must|do|doing|done|it|them|that|this|these|those"
    r"|there|in|under"
    r"|any"
    r"|anything|thing|file|files|of|or|and|again|here|please|pls|by hand|hand|manually|directly|yourself|at all|for"
    r"|the|on"
    r"|locally|allowed|use[ds]?|using|run|ran|running|call(?:ed)?|(?:hand-?)?edit\w*|touch\w*|modif\w+|chang\w+"
    r"|delet\w+"
    r"|remov\w+|read|open(?:ed)?|commit\w*|check(?:ed)? in|(?:over)?writ\w+|mess with|l[oa]s?|toques|edites|[aä]ndern"
    r"|anfassen|bearbeiten|verwenden|benutzen|ausführen|von hand|manuell|трогай|трогать)»"
    rf"|[{CJK}])*"
)
_VERB = Pattern(
    r"«(?:is|are|was|were|has|have|gets?|does|will|can|comes?|belongs?|lives?|holds?|contains?|handles|takes|works"
    r"|breaks"
    r"|wipes|costs|runs|deletes|drops|hangs|es|son|est|ist|sind|wird|[a-z]{3,}(?:s|ed)(?= (?:a|an|the|my|our|all|us"
    r"|me) ))»|は|是|[은는] "
)
_GOES_ON = Pattern(
    r"«(?:or|and|nor|etc|either|e\.?g|i\.?e|like|including|includes|incl|especially|same for|ni|oder|ou|o)»"
)
PERMITS = ("you can", "you may", "feel free")
_CONTRASTS = ("not", "instead of", "rather than", "over")
_LEAVE_OUT_THE_VERB = (*_CONTRASTS, "never", "pas")
# "CI does not have docker" and "there is no Makefile" forbid nothing.
_DESCRIBES = Pattern(
    r"(?:«(?:is|are|was|were|does|did|could|has|have|had|with|why|there's)|'s|'re|'m) (?:not?|no longer)$",
    r"«(?!you|we|agents?|claude|please)\w+ (?:can'?t|won'?t|can ?not)$",
)
_OBLIGES = Pattern(r" ?(?:allowed|to |supposed|permitted)")
_JOINS = Pattern(r"«(?:or|to|and|ever|you|we|should|must|please)\s*$")


@attrs.define
class Part:
    stance: Stance
    text: str
    mark: str = ""
    """The words that gave it its stance."""
    conditions: list["Part"] = attrs.Factory(list)
    verb_before: str = ""
    """The verb that it may leave out, as in "edit src/, not dist/"."""
    subjects: list[str] = attrs.Factory(list)
    """What the parts around it speak of, the nearest first, if this one only says "it" or nothing."""


def parts_of(statement: str) -> list[Part]:
    parts: list[Part] = []
    clauses = list(_clauses(statement))
    opening: list[Part] = []
    for number, (before, clause) in enumerate(clauses):
        for part in _parts_in(clause):
            if part.stance in ("if", "except"):
                is_own = parts and (part.text not in clause[: len(part.mark + part.text) + 1] or before in ",(")
                (parts[-1].conditions if is_own else opening).append(part)
            elif parts and not part.mark and _continues(parts[-1], before, clauses[number:]):
                parts[-1].text += f" , {part.text}"
            else:
                part.conditions, opening = opening, []
                parts.append(part)
    for number, part in enumerate(parts):
        if (
            number
            and part.stance == "forbids"
            and part.mark.lower() in _CONTRASTS
            and parts[number - 1].stance == "explains"
        ):
            parts[number - 1].stance = "asks"
        if part.stance == "forbids" and number:
            part.verb_before = (
                parts[number - 1].text.partition(" ")[0] if part.mark.lower() in _LEAVE_OUT_THE_VERB else ""
            )
        if part.stance == "forbids" and _WITHOUT_OBJECT.covers(part.text):
            earlier = takewhile(lambda each: each.stance != "forbids" or each.subjects, reversed(parts[:number]))
            others = (*earlier, *parts[number + 1 :])
            spoken = [each.text for each in others if each.stance == "explains" and each.text]
            part.subjects = [*map(_subject_of, spoken[:3])]
    return parts


def _subject_of(text: str) -> str:
    verb = _VERB.regex.search(_blanked(text))
    return text[: verb.start()].strip() if verb else text


def _clauses(statement: str) -> Iterator[tuple[str, str]]:
    """Each with the punctuation before it."""
    text = _QUOTED.sub(
        lambda found: f"`{found[found.lastindex or 0]}`", statement.replace("’", "'").replace("**/", "\0")
    )
    text = re.sub(r"\*\*(?=\w)|(?<=[\w`.!])\*\*", "", text).replace("\0", "**/")
    text = re.sub(rf"(?<=[{CJK}])(?=[!-~])|(?<=[!-~])(?=[{CJK}])", " ", text)
    text = text.replace(" w/ ", " with ")
    text = re.sub(r"\b([ei])\.([ge])\.", r"\1\2", text)
    start, before = 0, "."
    for found in (*_BREAK.finditer(_blanked(text)), None):
        if clause := text[start : found.start() if found else None].strip():
            yield before, _turned(clause)
        if found:
            start, before = found.end(), found[0].strip()[:1] or "."


def _turned(clause: str) -> str:
    for pattern, turned in _TURNED:
        if (found := pattern.regex.search(clause)) and not _FORBIDDING.within(_blanked(found[1])):
            return f"{found.expand(turned)} {clause[found.end() :].strip()}".strip()
    return clause


def _parts_in(clause: str) -> Iterator[Part]:
    part, start, verb = Part("explains", ""), 0, ""
    for found in _MARK.regex.finditer(_blanked(clause)):
        so_far = clause[start : found.start()]
        stance = "forbids" if found.lastgroup == "away" else found.lastgroup
        if part.stance == "forbids" and stance in ("asks", "forbids") and (not so_far.strip() or _JOINS.within(so_far)):
            # "Never use" is one prohibition, and so is "no, don't".
            start = found.end() if stance == "forbids" and not so_far.strip() else start
            continue
        if (
            stance == "forbids"
            and _DESCRIBES.regex.search(clause[: found.end()])
            and not _OBLIGES.opens(clause[found.end() :])
        ):
            stance = "describes"
        if part.stance == stance == "asks" and not so_far.strip() and part.mark.lower() in PERMITS:
            continue
        if part.stance == "forbids" and found[0].lower() in ("pas", "jamais") and part.mark.lower() in ("ne", "n'"):
            continue
        if part.stance in ("if", "except") and stance != "forbids" and len(so_far.split()) < 2:
            continue
        if so_far.strip() or part.stance == "forbids":
            yield attrs.evolve(part, text=f"{verb}{so_far.strip()}")
        part, start = Part(stance, "", found[0]), found.end()  # type: ignore[arg-type]
        verb = "touch " if found.lastgroup == "away" else ""
    if clause[start:].strip() or part.stance == "forbids":
        yield attrs.evolve(part, text=f"{verb}{clause[start:].strip()}")


def _continues(last: Part, before: str, clauses: list[tuple[str, str]]) -> bool:
    """Whether a clause without a stance of its own goes on with a list, or gives an example."""
    clause = _blanked(clauses[0][1])
    if last.stance == "explains" or _VERB.within(clause):
        return False
    if before in "(（:：":
        return len(clause.split()) <= 8 and not re.match(r"(?:run|edit|change|see|try|do) ", clause)
    listed = [clause]
    for mark, later in clauses[1:]:
        if mark not in ",、，" or _MARK.regex.search(later):
            break
        listed.append(later)
    is_list = len(listed) > 1 or " , " in last.text or any(map(_GOES_ON.within, listed))
    is_an_order = re.match(r"(?:run|edit|change|update|fix|make|create|open|add|regenerate|write|put|ask) ", clause)
    return before in ",、，)" and is_list and len(clause.split()) <= 7 and not is_an_order


def _blanked(text: str) -> str:
    return _CODE.sub(lambda found: "_" * len(found[0]), text)
