"""The one way that text becomes HTML: anything that is not already Markup is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from markupsafe import Markup


def tag(name: str, *children: object, classes: str = "", title: str = "") -> Markup:
    """`name` is ours, never a user's. None and "" are left out."""
    attributes = [
        Markup(' {}="{}"').format(key, value) for key, value in (("class", classes), ("title", title)) if value
    ]
    return Markup("<{0}{1}>{2}</{0}>").format(name, join(attributes), join(children))


def join(parts: Iterable[object]) -> Markup:
    return Markup().join(part if isinstance(part, str) else str(part) for part in parts if part is not None)


def bullets(items: Iterable[object]) -> Markup:
    return tag("ul", *(tag("li", item) for item in items), classes="pg-list")


def table(columns: Mapping[str, Sequence[object]], classes: str = "") -> Markup:
    head = tag("thead", tag("tr", *(tag("th", name) for name in columns)))
    rows = (tag("tr", *(tag("td", cell) for cell in row)) for row in zip(*columns.values(), strict=True))
    return tag("table", head, tag("tbody", *rows), classes=f"pg-table {classes}".strip())


@cache
def stylesheet(*paths: Path) -> Markup:
    """The shared styles, then any others."""
    sheets = (path.read_text("utf-8") for path in (Path(__file__).with_name("shared.css"), *paths))
    return tag("style", *map(Markup, sheets))
