"""Writes a sheet as one HTML page that needs nothing else."""

import re
from importlib.resources import files
from itertools import groupby

from jinja2 import DictLoader, Environment, StrictUndefined
from markupsafe import Markup

from scenarist.table.rules import parts
from scenarist.table.scene import svg
from scenarist.table.scene.ink import printable
from scenarist.table.sheet.contents import Contents
from scenarist.table.sheet.kit import Kit

_WIDEST_NARROW_TABLE = 4
# In letters. A longer section is set across the page, and a longer one still in two columns.
_LONGEST_NARROW = 900
# Millimetres for each unit of the drawing, so that a board of three tiles does not fill the page.
_LARGEST_SCALE = 0.2


def page(contents: Contents, kit: Kit | None = None) -> str:
    folder = files("scenarist.table.sheet")
    templates = {name: (folder / name).read_text(encoding="utf-8") for name in ("page.html", "kit.html")}
    environment = Environment(
        loader=DictLoader(templates),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"sentence": parts.sentence, "figure_columns": _figure_columns, "runs": _runs}
    environment.filters["by_moment"] = lambda lines: [
        (moment, list(group)) for moment, group in groupby(lines, lambda line: line["moment"])
    ]
    environment.filters["side_by_side"] = _side_by_side
    board = svg.board(contents.board, title=f"The board of {contents.about.title}", is_printed=True)
    box = re.search(r'viewBox="\S+ \S+ (\S+)', board)
    # The renderer has escaped the drawing's text itself.
    drawn = {"board": Markup(board), "board_width": round(float(box[1]) * _LARGEST_SCALE) if box else 0}
    return printable(environment.get_template("page.html").render({**vars(contents), **drawn, "kit": kit}))


def _letters(part: parts.Part) -> int:
    return len(part.lead + part.text + "".join(part.rulings)) if isinstance(part, parts.Entry) else 0


def _is_wide(section: parts.Section) -> bool:
    return sum(map(_letters, section.parts)) > _LONGEST_NARROW or any(
        isinstance(part, parts.Endings)
        or (
            isinstance(part, parts.Grid)
            and any(len(row) > _WIDEST_NARROW_TABLE or len("".join(row)) > 70 for row in part.rows)
        )
        for part in section.parts
    )


def _side_by_side(sections: list[parts.Section]) -> list[list[parts.Section]]:
    """Narrow sections that follow each other share two columns."""
    runs = [(is_wide, list(run)) for is_wide, run in groupby(sections, _is_wide)]
    return [row for is_wide, run in runs for row in ([[one] for one in run] if is_wide else [run])]


def _runs(section: parts.Section) -> list[tuple[str, list[parts.Part]]]:
    """Its parts, with paragraphs that follow each other together. Each run has the name of its layout."""
    runs = [(kind.__name__.lower(), list(run)) for kind, run in groupby(section.parts, type)]
    return [
        ("columns" if len(run) > 1 and sum(map(_letters, run)) > _LONGEST_NARROW else kind, run)
        for kind, run in runs
    ]


def _figure_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold only numbers, under their heading."""
    return [
        place
        for place in range(len(rows[0]))
        if (cells := [row[place] for row in rows[1:] if place < len(row) and row[place]])
        and all(re.fullmatch(r"[-+]?\d+", cell) for cell in cells)
    ]
