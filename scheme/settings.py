"""`scheme.toml`, parsed once into frozen models."""

import re
from collections.abc import Collection
from datetime import datetime
from fractions import Fraction
from itertools import chain
from typing import Annotated, Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from scheme.channels import CHANNELS, Channel
from scheme.grades import DEFAULT_GRADES, Bands
from scheme.scales import Scale

OWN_COLUMNS = {
    "classes": (("class_id", "teacher_id"), ("teacher_name", "course", "department", "enrolled")),
    "channel": (("class_id",), ("teacher_id", "rater_id", "answers")),
    "expert": (("class_id", "score"), ("teacher_id",)),
    "overrides": (("class_id", "grade", "reason"), ("teacher_id",)),
}
"""The required and the optional columns of each kind of file, beside a channel's items."""


def _scale(ends: Any) -> Any:
    numbers = isinstance(ends, list | tuple) and all(type(end) in (int, float) for end in ends)
    if not numbers or len(ends) != 2 or not -1e9 < ends[0] < ends[1] < 1e9:
        raise ValueError("a scale is [lowest, highest], such as [1, 5]")
    return ends


def _listed(value: Any) -> Any:
    """One value stands for a list of it."""
    return [value] if isinstance(value, str | int | float) else value


def _text(value: Any) -> Any:
    """A cell's text, also where it was typed without quotes."""
    return str(value) if isinstance(value, int | float) else value


def _channel(name: str) -> str:
    if name not in CHANNELS:
        raise ValueError(f"{name!r} is not one of the channels: {', '.join(CHANNELS)}")
    return name


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f'{name!r} is not an encoding, such as "utf-8", "gb18030" or "cp1252"') from None
    return name


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'{name!r} is not a time zone, such as "Asia/Shanghai" or "Europe/Paris"') from None
    return name


def _cron(line: str) -> str:
    try:
        if len(line.split()) == 5 and CronSim(line, datetime.min):
            return line
    except CronSimError:
        pass
    raise ValueError(f'{line!r} is not "minute hour day month weekday", such as "0 6 15 7 *"')


def _ratio(value: Any) -> Any:
    """A judgement may be written as a fraction, "1/3"."""
    return (
        float(Fraction(value)) if isinstance(value, str) and re.fullmatch(r"\d+/[1-9]\d*", value) else value
    )


def _require_columns(columns: dict[str, str], kind: str, items: Collection[str] = ()) -> None:
    known = [*chain(*OWN_COLUMNS[kind]), *items]
    if unknown := [name for name in columns if name not in known]:
        raise ValueError(f"columns names {unknown[0]!r}, which is not one of: {', '.join(known)}")
    # One column may serve as two ids, as in a self-assessment, but not as two answers.
    answers = [columns.get(name, name) for name in items]
    if repeated := [heading for heading in answers if answers.count(heading) > 1]:
        raise ValueError(f"columns gives the heading {repeated[0]!r} to two items")


T = TypeVar("T")
Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Text = Annotated[str, BeforeValidator(_text)]
Name = Annotated[str, Field(pattern=r"\S"), BeforeValidator(_text)]
RisingScale = Annotated[Scale, BeforeValidator(_scale)]


class Table(BaseModel):
    """A table of the scheme."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class FileForm(Table):
    """How an input file names its columns."""

    columns: dict[str, Name] = {}


class ExpertForm(FileForm):
    scale: RisingScale

    @model_validator(mode="after")
    def _names_known_columns(self) -> Self:
        _require_columns(self.columns, "expert")
        return self


class Questionnaire(FileForm):
    """One channel's form. `Scheme` fills `weight` and `min_answers` with the channel's defaults."""

    scale: RisingScale
    items: Several[Name] = Field(min_length=1)
    reversed: Several[Name] = ()
    missing: Several[float | str] = ()
    labels: dict[Name, float] = {}
    scales: dict[str, RisingScale] = {}
    indicators: dict[Name, Several[Name]] = {}
    keep: dict[Name, Several[Text]] = {}
    weight: float = Field(ge=0)
    min_answers: int = Field(ge=1)

    @model_validator(mode="after")
    def _refers_to_its_own_items(self) -> Self:
        grouped = [item for items in self.indicators.values() for item in items]
        lists = {"items": self.items, "reversed": self.reversed, "scales": self.scales, "indicators": grouped}
        for key, names in lists.items():
            if unknown := [name for name in names if name not in self.items]:
                raise ValueError(f"{key} names {unknown[0]!r}, which is not in items")
            if repeated := [name for name in names if list(names).count(name) > 1]:
                raise ValueError(f"{key} names {repeated[0]!r} twice")
        if taken := set(self.items).intersection(chain(*OWN_COLUMNS["channel"])):
            raise ValueError(f"items names {min(taken)!r}, which is a column with a meaning of its own")
        if clash := set(self.indicators).intersection(self.items).difference(grouped):
            raise ValueError(f"the indicator {min(clash)!r} has the name of an item outside it")
        _require_columns(self.columns, "channel", self.items)
        return self

    @field_validator("labels")
    @classmethod
    def _one_value_per_label(cls, labels: dict[str, float]) -> dict[str, float]:
        values: dict[str, float] = {}
        for label, value in labels.items():
            if values.setdefault(" ".join(label.casefold().split()), value) != value:
                raise ValueError(f"{label!r} has two values, since letter case and spacing do not count")
        return labels

    @property
    def item_scales(self) -> tuple[Scale, ...]:
        return tuple(self.scales.get(item, self.scale) for item in self.items)

    @property
    def item_indicators(self) -> tuple[str, ...]:
        """Each item's indicator. An item in no group stands for itself."""
        groups = {item: name for name, items in self.indicators.items() for item in items}
        return tuple(groups.get(item, item) for item in self.items)

    @property
    def questions(self) -> dict[str, tuple[Scale, bool]]:
        """Equal for two forms whose answers mean the same."""
        return {
            item: (scale, item in self.reversed)
            for item, scale in zip(self.items, self.item_scales, strict=True)
        }


class Cleaning(Table):
    enabled: bool = True


class ModelSettings(Table):
    method: Literal["auto", "network", "weights"] = "auto"
    trainer: Literal["lm", "adaptive", "momentum", "gd"] = "lm"
    hidden: Annotated[int, Field(ge=1, le=100)] | Literal["search"] = 7
    monotone: bool = True
    history: int = Field(default=8, ge=1)


class Ahp(Table):
    matrix: tuple[tuple[Annotated[float, Field(gt=0), BeforeValidator(_ratio)], ...], ...]

    @field_validator("matrix")
    @classmethod
    def _is_square(cls, matrix: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
        if not matrix or any(len(row) != len(matrix) for row in matrix):
            raise ValueError("it needs one row and one column for each channel")
        return matrix


class Calendar(Table):
    seasons: Several[Name] | None = None
    timezone: Annotated[str, AfterValidator(_timezone)] | None = None
    """The machine's own if not given."""
    schedule: Several[Annotated[str, AfterValidator(_cron)]] = ("0 6 15 7 *", "0 6 20 1 *")


class Scheme(Table):
    """Everything that an office decides about its evaluation."""

    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    classes: FileForm = FileForm()
    expert: ExpertForm | None = None
    channels: dict[Annotated[str, AfterValidator(_channel)], Questionnaire] = Field(min_length=1)
    """In the order declared."""
    grades: dict[Name, Annotated[float, Field(ge=0, le=1)]] = DEFAULT_GRADES
    cleaning: Cleaning = Cleaning()
    model: ModelSettings = ModelSettings()
    ahp: Ahp | None = None
    calendar: Calendar = Calendar()

    @field_validator("channels", mode="before")
    @classmethod
    def _with_channel_defaults(cls, channels: Any) -> Any:
        if not isinstance(channels, dict):
            return channels
        filled = {}
        for name, form in channels.items():
            channel = CHANNELS.get(name, Channel(name, name))
            defaults = {"weight": channel.weight, "min_answers": channel.min_answers}
            filled[name] = defaults | form if isinstance(form, dict) else form
        return filled

    @field_validator("classes")
    @classmethod
    def _names_known_columns(cls, classes: FileForm) -> FileForm:
        _require_columns(classes.columns, "classes")
        return classes

    @field_validator("grades")
    @classmethod
    def _bands_cover_every_score(cls, grades: dict[str, float]) -> dict[str, float]:
        if 0 not in grades.values() or len(set(grades.values())) < len(grades):
            raise ValueError("each grade needs a lower bound of its own, and the lowest must be 0")
        return grades

    @property
    def bands(self) -> Bands:
        return Bands.of(self.grades)
