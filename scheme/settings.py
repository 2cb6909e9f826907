"""`scheme.toml`, parsed once into frozen models."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from scheme.channels import CHANNELS
from scheme.grades import DEFAULT_GRADES, Bands
from scheme.scales import Scale

OWN_COLUMNS = {
    "classes": (("class_id", "teacher_id"), ("teacher_name", "course", "department", "enrolled")),
    "channel": (("class_id",), ("teacher_id", "rater_id", "answers")),
    "expert": (("class_id", "score"), ("teacher_id",)),
    "overrides": (("class_id", "grade", "reason"), ("teacher_id",)),
}
"""The required and the optional columns of each kind of file, beside a channel's items."""


def _rising(scale: Scale) -> Scale:
    if scale.low >= scale.high:
        raise ValueError("a scale is [lowest, highest], such as [1, 5]")
    return scale


RisingScale = Annotated[Scale, AfterValidator(_rising)]


class Table(BaseModel):
    """A table of the scheme."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class FileForm(Table):
    """How an input file names its columns."""

    columns: dict[str, str] = {}


class ExpertForm(FileForm):
    scale: RisingScale


class Questionnaire(FileForm):
    """One channel's form. `Scheme` fills `weight` and `min_answers` with the channel's defaults."""

    scale: RisingScale
    items: tuple[str, ...] = Field(min_length=1)
    reversed: tuple[str, ...] = ()
    missing: tuple[float | str, ...] = ()
    labels: dict[str, float] = {}
    scales: dict[str, RisingScale] = {}
    indicators: dict[str, tuple[str, ...]] = {}
    keep: dict[str, tuple[str, ...]] = {}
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
        return self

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
    matrix: tuple[tuple[float, ...], ...]


class Calendar(Table):
    seasons: tuple[str, ...] | None = None
    timezone: str | None = None
    """The machine's own if not given."""
    schedule: tuple[str, ...] = ("0 6 15 7 *", "0 6 20 1 *")


class Scheme(Table):
    """Everything that an office decides about its evaluation."""

    encoding: str | None = None
    classes: FileForm = FileForm()
    expert: ExpertForm | None = None
    channels: dict[str, Questionnaire] = Field(min_length=1)
    """In the order declared."""
    grades: dict[str, Annotated[float, Field(ge=0, le=1)]] = DEFAULT_GRADES
    cleaning: Cleaning = Cleaning()
    model: ModelSettings = ModelSettings()
    ahp: Ahp | None = None
    calendar: Calendar = Calendar()

    @field_validator("channels", mode="before")
    @classmethod
    def _with_channel_defaults(cls, channels: Any) -> Any:
        if not isinstance(channels, dict):
            return channels
        if unknown := [name for name in channels if name not in CHANNELS]:
            raise ValueError(f"{unknown[0]!r} is not one of the channels: {', '.join(CHANNELS)}")
        return {
            name: {"weight": CHANNELS[name].weight, "min_answers": CHANNELS[name].min_answers} | form
            if isinstance(form, dict)
            else form
            for name, form in channels.items()
        }

    @field_validator("grades")
    @classmethod
    def _bands_cover_every_score(cls, grades: dict[str, float]) -> dict[str, float]:
        if 0 not in grades.values() or len(set(grades.values())) < len(grades):
            raise ValueError("each grade needs a lower bound of its own, and the lowest must be 0")
        return grades

    @property
    def bands(self) -> Bands:
        return Bands.of(self.grades)
