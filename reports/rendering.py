"""Fill the templates. In a page, whatever is not marked as markup is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from reports import wording

_environment = Environment(
    loader=PackageLoader("reports"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals["wording"] = wording
_environment.filters.update(
    score=wording.score,
    rating=wording.rating,
    signed=wording.signed,
    percent=wording.percent,
    count=wording.count,
    label=wording.label,
    channel_title=wording.channel_title,
    channel_list=wording.channel_list,
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
