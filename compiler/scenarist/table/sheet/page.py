"""Writes a sheet as one HTML page that needs nothing else."""

import re
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from scenarist.table.scene.ink import printable
from scenarist.table.sheet.contents import Contents

_WIDEST_NARROW_TABLE = 4
# Millimetres for each unit of the drawing, so that a board of three tiles does not fill the page.
_LARGEST_SCALE = 0.2


def page(contents: Contents) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"heading": _heading, "sentence": _sentence, "figure_columns": _figure_columns}
    environment.tests["wide"] = lambda section: any(
        isinstance(part, list) and len(part[0]) > _WIDEST_NARROW_TABLE for part in section.parts
    )
    template = environment.from_string(
        (files("scenarist.table.sheet") / "page.html").read_text(encoding="utf-8")
    )
    box = re.search(r'viewBox="\S+ \S+ (\S+)', contents.board)
    width = round(float(box[1]) * _LARGEST_SCALE) if box else 0
    # The renderer has escaped the drawing's text itself.
    return printable(
        template.render({**vars(contents), "board": Markup(contents.board), "board_width": width})
    )


def _heading(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + ("." if words[-1:].isalnum() or words[-1:] == ")" else "")


def _figure_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold only numbers, under their heading."""
    return [
        place
        for place in range(len(rows[0]))
        if (cells := [row[place] for row in rows[1:] if place < len(row) and row[place]])
        and all(re.fullmatch(r"[-+]?\d+", cell) for cell in cells)
    ]
