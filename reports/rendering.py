"""Fill the templates. In a page, whatever is not marked as markup is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from reports import marks, wording
from scheme.words import counted

_environment = Environment(
    loader=PackageLoader("reports"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals["wording"] = wording
_environment.filters["count"] = counted
_environment.filters.update(
    {
        function.__name__: function
        for function in (
            *(
                wording.score,
                wording.interval,
                wording.rating,
                wording.signed,
                wording.percent,
            ),
            *(wording.label, wording.channel_title),
            *(marks.count_cells, marks.bar, marks.swing, marks.ticks, marks.track),
        )
    }
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
