"""What the name of a column says about its role."""

import fnmatch
import re
from collections.abc import Iterable, Sequence

from elcc.corpus.choices import listing
from elcc.support.errors import ElccError, unknown

MESSAGE, MEANING = "message", "meaning"  # the names that a bare list is given
ATTRIBUTE, VECTOR, CONCEPTS = "attr_", "vector", "concepts"

_MESSAGE = "(message|msg|utterance|form|signal)s?|tokens"
_POSITION = re.compile(rf"(.*?\b(?:{_MESSAGE}|token|tok|symbol|sym|word|pos|position))[_. ]?(\d+)")
_MEANING = re.compile(r"(meaning|concept|attribute|(sender_)?input|target|referent)s?|vector|key")
_ROW_NUMBER = re.compile(r"id|idx|index|row|line|#|no\.?|nr|unnamed: \d+|__index_level_\d+__")
# Each value of these is a language of its own.
_CONDITION = re.compile(
    "(epoch|seed|run|generation|gen|chain|speaker|participant|dyad|split|checkpoint|ckpt|"
    "iteration|iter|session|condition|experiment|model|update)s?"
)
_RECORD_KEEPING = re.compile(
    "(step|trial|batch|episode|game|sample|round|gpu|timestamp|date|rt|accuracy|acc|loss|reward|"
    "success|correct|entropy|logprob|lr|listener|receiver|guess|prediction|pred|predicted|output|"
    "candidate|distractor|aux|note|remark|comment|uuid|uid)s?"
)
# Names that are as much at home in a meaning as in a log.
_EITHER = re.compile(
    "(agent|subject|sender|time|t|score|length|len|mode|phase|block|group|response|label|target|"
    "meaning|gloss|item|stimulus|image|file|filename|order|version|prob|probability)s?"
)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _last(name: str) -> str:
    """Without the objects that it is nested in."""
    return name.strip().lower().rpartition(".")[2]


def is_message(name: str) -> bool:
    return bool(re.fullmatch(_MESSAGE, _last(name)))


def is_meaning(name: str) -> bool:
    return bool(_MEANING.fullmatch(_last(name)))


def is_declared(name: str) -> bool:
    """Whether it is named as a part of the meaning is in a run's tables."""
    return name.lower().startswith(ATTRIBUTE) or name.lower() in (VECTOR, CONCEPTS)


def is_row_number(name: str) -> bool:
    return bool(_ROW_NUMBER.fullmatch(name.lower()))


def is_condition(name: str) -> bool:
    return any(map(_CONDITION.fullmatch, _words(name)))


def is_bookkeeping(name: str) -> bool:
    words = _words(name)
    of_message = any(re.fullmatch(_MESSAGE, word) for word in words[:-1])  # message_length
    of_sender = re.fullmatch("sender|(sender|agent|subject) (id|idx|no|name)", " ".join(words))
    logged = any(map(_RECORD_KEEPING.fullmatch, words))
    return is_row_number(name) or is_condition(name) or logged or of_message or bool(of_sender)


def may_be_bookkeeping(name: str) -> bool:
    return any(map(_EITHER.fullmatch, _words(_last(name))))


def positions(names: Iterable[str]) -> list[str]:
    """Columns such as token_1, token_2, in their order, if there is just one such series."""
    found = {name: match for name in names if (match := _POSITION.fullmatch(name.lower()))}
    if len(found) < 2 or len({match[1] for match in found.values()}) > 1:
        return []
    return sorted(found, key=natural)


def natural(name: str) -> list:
    """A sort key that puts 2 before 10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", name))]


def resolved(asked: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns meant by names, patterns, positions from 1 and ranges of positions."""
    found: list[str] = []
    for text in asked:
        named = _named(text, names)
        for part in () if named else filter(None, map(str.strip, text.split(","))):
            if not (own := _named(part, names) or _placed(part, names)):
                hint = str(unknown("column", part, names))
                raise ElccError(hint + f" There are: {listing(names)}." * ("?" in hint))
            named += own
        found += named
    return list(dict.fromkeys(found))


def _named(text: str, names: Sequence[str]) -> list[str]:
    key = text.strip().lower()
    same = [n for n in names if n == text] or [n for n in names if n.lower() == key]
    nested = [n for n in names if _last(n) == key]
    if not same and len(nested) > 1:
        raise ElccError(f"The column {text!r} could be any of {listing(nested)}.")
    patterns = [n for n in names if "*" in key and fnmatch.fnmatchcase(n.lower(), key)]
    inside = [n for n in names if n.lower().startswith(f"{key}.")]
    return same or nested or inside or (patterns if key == "*" else sorted(patterns, key=natural))


def _placed(text: str, names: Sequence[str]) -> list[str]:
    if not (span := re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", text)):
        return []
    first, last = int(span[1]), int(span[2] or span[1])
    numbered = [str(n) for n in range(first, min(last, first + len(names)) + 1)]
    if set(numbered) <= set(names):
        return numbered
    return list(names[first - 1 : last]) if 1 <= first <= last <= len(names) else []
