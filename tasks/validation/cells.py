"""What a cell's text means as a number."""

import math
import re
from collections.abc import Iterable, Mapping

from scheme.scales import Scale
from store.text import fold

NO_ANSWER = math.nan
NOT_A_NUMBER = math.inf
"""Off every scale, so one expectation catches stray text and stray numbers alike."""

BLANKS = frozenset({"", "n/a", "na", "n.a.", "#n/a", "nan", "null", "-", "--", "not applicable", "不适用"})

_NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)"
_WORDS = r"[^\W\d_][^\d]{0,39}?"
NUMBER = re.compile(rf"{_NUMBER}(?:e[+-]?\d+)?")
NUMBERED_LABELS = (
    re.compile(rf"\(?(?P<number>{_NUMBER}) ?(?:分|points?|stars?)?"),
    re.compile(rf"\(?(?P<number>{_NUMBER})分? ?[-=:.)(、 ] ?(?P<label>{_WORDS})\)?"),
    re.compile(rf"(?P<label>{_WORDS}) ?(?:\(|[=:] ?|- )(?P<number>{_NUMBER})分?\)?"),
)
MONTH = re.compile(r"(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\.?|月")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[, ']\d{3}|\.(?!000)\d{3})")


def number(text: str) -> float:
    """A folded text as a plain number, with a decimal point or comma."""
    if not NUMBER.fullmatch(text):
        return NOT_A_NUMBER
    return round(float(text.replace(",", ".")), 12)  # a formula's 5.000000000000001 is on a scale to 5


def head_count(text: str) -> float:
    """A whole number of people, perhaps with its thousands marked."""
    text = fold(text)
    if text in BLANKS:
        return NO_ANSWER
    value = number(re.sub(r"\D", "", text) if THOUSANDS.fullmatch(text) else text.removesuffix("人"))
    return value if value.is_integer() else NOT_A_NUMBER


def number_and_label(text: str) -> tuple[float, str | None]:
    """The parts of a folded text such as "4 - agree"."""
    for pattern in NUMBERED_LABELS:
        if match := pattern.fullmatch(text):
            return number(match["number"]), match.groupdict().get("label")
    return NOT_A_NUMBER, None


class AnswerReader:
    """Reads the cells of one form: numbers, labels, numbered labels and codes for no answer."""

    def __init__(self, labels: Mapping[str, float], missing: Iterable[float | str]) -> None:
        codes = [fold(str(code)) for code in missing]
        self.missing = {number(code) for code in codes} - {NOT_A_NUMBER}
        self.words = dict.fromkeys(BLANKS, NO_ANSWER)
        self.words |= {fold(label): value for label, value in labels.items()} | dict.fromkeys(
            codes, NO_ANSWER
        )
        self.recoded = {number(word): value for word, value in self.words.items() if NUMBER.fullmatch(word)}
        """A label that is a number also stands for its other spellings, such as 1.0 for 1."""

    def read(self, text: str, scale: Scale) -> float:
        value = self._value(fold(text).removeprefix("'"), scale)
        return NO_ANSWER if value in self.missing else value

    def _value(self, text: str, scale: Scale) -> float:
        if text in self.words:
            return self.words[text]
        if text.endswith("%") and scale.high in (1, 100):
            return number(text[:-1].strip()) / (100 / scale.high)
        if NUMBER.fullmatch(text):
            return self.recoded.get(number(text), number(text))
        return self._numbered(*number_and_label(text))

    def contradicts(self, text: str) -> bool:
        """Whether a cell's number is not the declared value of its words."""
        value, label = number_and_label(fold(text))
        meant = self.words.get(label, NO_ANSWER) if label and fold(text) not in self.words else NO_ANSWER
        return not math.isnan(meant) and meant != value

    def _numbered(self, value: float, label: str | None) -> float:
        """The number of "4 - Agree", unless the words say otherwise or Excel made it a date, "4-Mar"."""
        if label is None:
            return value
        meant = self.words.get(label, value)
        if math.isnan(meant):
            return NO_ANSWER
        return value if meant == value and not MONTH.fullmatch(label) else NOT_A_NUMBER
