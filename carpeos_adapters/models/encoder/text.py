"""How a sentence is shown to the trained models. Training uses this too, so a change here needs new weights."""

import math
import re
import unicodedata
import zlib

import numpy as np
from numpy.typing import NDArray

from carpeos.domain.policies.text.asides import without_fillers
from carpeos.domain.regexes import lazy_regex

MAX_TOKENS, RESCORED_TOKENS = 64, 48
BUCKETS = 2**18

_LONGEST = 1000
_URL = lazy_regex(r"https?://\S+")
_PATH = lazy_regex(r"(?<![\w.~/\\-])(?:@[\w./\\-]+|(?:[\w.~-]*+[/\\]){2,}[\w.-]*)", re.ASCII)
_MARKUP = lazy_regex(r"^\W{0,4}\d{1,2}[.)](?!\d)|^[-*•]\s|[`*]")
_WORD = lazy_regex(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W\u3040-\u9fff\uac00-\ud7af]+|[?!,:@]")


def plain(sentence: str, *, cased: bool = False) -> str:
    """Without markup, addresses and paths, which tell one project from another but not what lasts."""
    text = unicodedata.normalize("NFKC", sentence[:_LONGEST]).replace("’", "'")
    text = text if cased else text.lower()
    return " ".join(_MARKUP.sub("", _PATH.sub("@file", _URL.sub("url", text))).split())


def shown(sentence: str, *, cased: bool = False) -> str:
    """Plain, and without an opening "also" or "and", which says nothing about what follows."""
    text = plain(sentence, cased=cased)
    return without_fillers(text) or text


def phrases(text: str) -> list[int]:
    """The hash buckets of a plain sentence's runs of one to three words. A CJK character counts as a word."""
    words = ["^", *_WORD.findall(text.replace("'", "")), "$"]
    runs = (" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words) - size + 1))
    return sorted({zlib.crc32(run.encode()) % BUCKETS for run in runs})


def phrase_logit(text: str, weights: NDArray[np.float32]) -> float:
    """What its phrases alone say of whether a sentence, as shown, lasts."""
    buckets = phrases(text)
    return float(weights[buckets].sum()) / math.sqrt(len(buckets))
