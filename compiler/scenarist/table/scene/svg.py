"""Draws a scene as SVG. It needs no style sheet, script or font, so it can stand in any page.

Whatever can be clicked has `data-things`: the ids that it stands for, with `|` between them.
A place's `data-words` holds, in the same way, what is written on it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from math import ceil

from scenarist.language.look_words import colour_code
from scenarist.table.scene import pieces, signs
from scenarist.table.scene.geometry import Plot, plots
from scenarist.table.scene.ink import (
    DARK,
    FONT,
    LIGHT,
    Point,
    element,
    figure,
    icon,
    ink_on,
    is_light,
    lettering,
    line,
    mixed,
    moved,
    tag,
)
from scenarist.table.scene.model import Mark, Scene, Thing

_GROUND = "#efe6cf"
_MARGIN = 16
_PLACE_SHAPES = ("square", "tile", "hexagon", "pointed hexagon", "land", "island", "circle")
# More pieces than this in a place, and those that look alike are stacked.
_MOST_SPREAD = 3
_LAYERS = ("under", "ground", "borders", "paths", "places", "signs", "pieces", "badges")


def board(
    scene: Scene,
    tints: Mapping[str, tuple[str, float]] | None = None,
    title: str = "Board",
    is_printed: bool = False,
) -> str:
    """Empty if the scene has no places. `tints` lays a colour and an opacity over places, by id."""
    if not scene.places:
        return ""
    laid = plots(scene.places)
    drawing = _Drawing(scene, laid)
    for place in scene.places:
        drawing.place(place, (tints or {}).get(place.id))
    reach = [(plot.centre, plot.width / 2 + _MARGIN, plot.height / 2 + _MARGIN) for plot in laid.values()]
    left, top = min(x - across for (x, _), across, _ in reach), min(y - down for (_, y), _, down in reach)
    right, bottom = max(x + across for (x, _), across, _ in reach), max(y + down for (_, y), _, down in reach)
    marked = [goal for goal in scene.goals if goal.sign]
    key, height = (
        signs.key(marked, left + _MARGIN, bottom, right - left - 2 * _MARGIN, is_printed)
        if marked
        else ("", 0)
    )
    return _document((left, top, right - left, bottom - top + height), title, drawing.markup() + key, "board")


def picture(scene: Scene, name: str | None, turn: float = 0, is_remembered: bool = False) -> str:
    """One thing on its own, as it lies in a pile. None is the back of a card."""
    if name is None:
        return _document((-50, -70, 100, 140), "Face down", pieces.card_back(), "card")
    thing = replace(scene.things[name], is_remembered=True) if is_remembered else scene.things[name]
    if thing.shape in _PLACE_SHAPES:
        return _document(
            (-54, -54, 108, 108), thing.name, tile(replace(thing, turn=thing.turn + turn)), "tile"
        )
    if thing.shape in ("", "card"):
        return _document((-50, -70, 100, 140), thing.name, pieces.card(thing, scene.colour_of(thing)), "card")
    return _document((-56, -54, 112, 124), thing.name, pieces.piece(thing, scene.colour_of(thing)), "counter")


def tile(thing: Thing) -> str:
    """A place on its own, centred on the origin."""
    drawing = _Drawing(Scene(), {thing.id: Plot(thing.shape, (0, 0))})
    drawing.place(replace(thing, tokens=[]), None, clickable=False)
    return drawing.markup()


def _document(box: tuple[float, ...], title: str, markup: str, kind: str) -> str:
    return element(
        "svg",
        markup,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=" ".join(map(figure, box)),
        class_=kind,
        role="img",
        aria_label=title,
        font_family=FONT,
        font_weight="600",
        text_anchor="middle",
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def _stroke(path: str, colour: str, width: float, **more: str | float) -> str:
    return element("path", d=path, fill="none", stroke=colour, stroke_width=width, **more)


class _Drawing:
    def __init__(self, scene: Scene, laid: dict[str, Plot]) -> None:
        self._scene, self._plots = scene, laid
        self._layers: dict[str, list[str]] = {layer: [] for layer in _LAYERS}
        self._standing: dict[str, list[Thing]] = defaultdict(list)
        for thing in scene.things.values():
            if thing.shown and thing.inside:
                self._standing[thing.inside].append(thing)

    def markup(self) -> str:
        return "".join(
            element(
                "g", *drawn, class_=layer, pointer_events=None if layer in ("places", "pieces") else "none"
            )
            for layer, drawn in self._layers.items()
            if drawn
        )

    def place(self, place: Thing, tint: tuple[str, float] | None, clickable: bool = True) -> None:
        plot, colour = self._plots[place.id], place.colour or _GROUND
        self._ground(plot, colour)
        self._marks(place, plot)
        if tint is not None:
            wash = element("path", d=plot.outline, fill=colour_code(tint[0]) or "none", fill_opacity=tint[1])
            self._layers["paths"].append(wash)
        contents = self._contents(place)
        self._signs(place, plot, colour, bool(contents))
        if goals := [goal for goal in self._scene.goals if place.id in goal.places]:
            ring, marks = signs.on_place(goals, plot)
            self._layers["paths"].append(ring)
            self._layers["badges"].append(marks)
            place = replace(place, notes=[*place.notes, *(f"{goal.sign} {goal.title}" for goal in goals)])
        if clickable:
            hit = {"d": plot.outline, "fill": "none", "pointer_events": "all", "data_things": place.id}
            if words := "|".join(filter(None, (place.label, place.symbol, *place.badges))):
                hit["data_words"] = words
            self._layers["places"].append(element("path", pieces.tooltip(place), class_="place", **hit))
        self._spread(place, plot, contents)

    def _ground(self, plot: Plot, colour: str) -> None:
        add, (x, y) = self._layers["ground"].append, plot.centre
        if plot.shape == "space":
            add(_stroke(plot.outline, "#8f8a7c", 1.5, stroke_dasharray="3 7", opacity=0.6))
        elif plot.shape == "tile":
            add(element("path", d=plot.outline, fill="#45403c", stroke="#26221c", stroke_width=1.5))
            floor = {"width": plot.width - 18, "height": plot.height - 18}
            add(
                element(
                    "rect", x=x - plot.width / 2 + 9, y=y - plot.height / 2 + 9, rx=7, fill=colour, **floor
                )
            )
        else:
            edge = mixed(colour, DARK, 0.45 if plot.shape in ("land", "island", "circle") else 0.22)
            add(element("path", d=plot.outline, fill=colour, stroke=edge, stroke_width=1.5))

    def _marks(self, place: Thing, plot: Plot) -> None:
        ways: dict[str, list[Point]] = defaultdict(list)
        for mark in place.marks:
            other = self._plots.get(mark.toward)
            if other is None and mark.toward.partition(":")[0] == place.id.partition(":")[0]:
                continue  # It leads to a place that is not drawn.
            angle = plot.bearing(other) if other else mark.angle + place.turn
            if mark.kind == "path" and other:
                self._layers["under"].append(_stroke(line([plot.centre, other.centre]), mark.colour, 5))
            elif mark.kind == "path":
                ways[mark.colour].append(plot.rim(angle))
            else:
                self._edge_mark(mark, plot, angle)
        for colour, ends in ways.items():
            middle = " ".join(map(figure, plot.centre))
            if len(ends) == 2:
                path = f"{line(ends[:1])}Q{middle} {' '.join(map(figure, ends[1]))}"
            else:
                path = "".join(line([plot.centre, end]) for end in ends)
            self._layers["paths"].append(_stroke(path, mixed(colour, DARK, 0.35), 6.5, stroke_linecap="butt"))
            self._layers["paths"].append(_stroke(path, colour, 4))

    def _edge_mark(self, mark: Mark, plot: Plot, angle: float) -> None:
        if mark.kind == "border":
            self._layers["borders"].append(_stroke(line(plot.side(angle)), mark.colour, 7))
        elif mark.kind == "door":
            gap = element("rect", x=-13, y=0, width=26, height=10, fill=mark.colour)
            self._layers["borders"].append(moved(plot.rim(angle), gap, turn=angle))
        else:
            edge = mixed(mark.colour, DARK, 0.6)
            head = element("path", d="M0 1 10 15H-10Z", fill=mark.colour, stroke=edge, stroke_width=1.2)
            self._layers["signs"].append(moved(plot.rim(angle), head, turn=angle))

    def _signs(self, place: Thing, plot: Plot, colour: str, is_occupied: bool) -> None:
        add, (x, y), ink = self._layers["signs"].append, plot.centre, ink_on(colour)
        paint, owner = self._layers["borders"].append, self._scene.things.get(place.owner)
        foot = y + plot.height / 2 - {"tile": 26, "land": 18, "island": 22, "circle": 26}.get(plot.shape, 15)
        if place.label:
            shade, fill = (mixed(colour, ink, 0.8), mixed(colour, LIGHT, 0.65 if is_light(colour) else 0.1))
            if not is_occupied:
                add(icon(place.icon, (x, y - 9), 38, shade, owner.colour if owner else fill, 1.4))
            elif plot.shape in ("land", "tile", "square"):
                inset = 20 if plot.shape == "tile" else 18
                add(icon(place.icon, (x - plot.width / 2 + inset, y - plot.height / 2 + 21), 18, shade, fill))
            if owner:
                add(pieces.pill(place.label, (x, foot), 12.5, owner.colour, plot.width - 12))
            else:
                room = plot.width - (36 if plot.shape == "tile" else 18)
                add(lettering(place.label, (x, foot), 12.5, room, ink, lines=2, halo=colour))
        else:
            paint(icon(place.icon, (x, y), 46, mixed(colour, ink, 0.36), mixed(colour, ink, 0.12), 1.1))
            if owner:
                inner = moved((-x, -y), _stroke(plot.outline, owner.colour, 6))
                add(moved(plot.centre, inner, scale=0.88))
        if plot.shape in ("square", "hexagon", "pointed hexagon") and not place.label:
            spot = (x - 36, y + 40) if plot.shape == "square" else (x, y + 40)
            # Options name these places, so no road or ring may hide the name.
            is_crossed = place.marks or any(place.id in goal.places for goal in self._scene.goals)
            halo = colour if is_crossed else None
            add(tag(lettering(place.name, spot, 12, 44, mixed(colour, ink, 0.66), halo=halo), kind="faint"))
        if not is_occupied:
            add(lettering(place.symbol, (x, y - 8 * bool(place.label)), 36, plot.width - 24, ink))
        if place.is_remembered:
            self._layers["badges"].append(
                pieces.memory_mark((x - plot.width * 0.32, y - plot.height * 0.36), 22)
            )
        is_crowded = is_occupied and plot.shape in ("hexagon", "island", "circle")
        for number, words in enumerate(place.badges):
            spot = x + plot.width * 0.14, y - plot.height / 2 + (0 if is_crowded else 11) + 16 * number
            self._layers["badges"].append(pieces.pill(words, spot, 10.5, "#f6e3a1", plot.width * 0.64))

    def _contents(self, place: Thing) -> list[tuple[str, list[Thing]]]:
        """The drawing of each piece or stack, and the things that a click on it means."""
        scene = self._scene
        drawn = [
            (pieces.piece(scene.things[name], scene.colour_of(scene.things[name]), words), [place])
            for name, words in place.tokens
        ]
        standing = sorted(self._standing[place.id], key=lambda thing: thing.owner)
        drawn += [(pieces.piece(thing, scene.colour_of(thing)), [thing]) for thing in standing]
        if len(drawn) <= _MOST_SPREAD:
            return drawn
        stacks: dict[str, list[Thing]] = defaultdict(list)
        for markup, things in drawn:
            stacks[markup] += things
        return list(stacks.items())

    def _spread(self, place: Thing, plot: Plot, contents: list[tuple[str, list[Thing]]]) -> None:
        if not contents:
            return
        is_bare = not (place.label or place.icon or place.marks or plot.shape == "hexagon")
        width = plot.width - (16 if is_bare or plot.shape in ("hexagon", "land") else 22)
        height = plot.height - (16 if not place.label else 30 if plot.shape == "hexagon" else 40)
        count = len(contents)
        size, columns = max(
            (min(width / across, height / ceil(count / across), 84 if is_bare else 52), across)
            for across in range(1, count + 1)
        )
        rows = ceil(count / columns)
        columns, drawn = ceil(count / rows), []
        for number, (markup, things) in enumerate(contents):
            row, column = divmod(number, columns)
            x = plot.centre[0] + size * (column - (min(columns, count - row * columns) - 1) / 2)
            y = plot.centre[1] + size * (row - (rows - 1) / 2) - 9 * bool(place.label)
            if len(things) > 1:
                markup += element(
                    "g", pieces.pill(f"\u00d7{len(things)}", (24, 34), 30, DARK), class_="copies"
                )
            names = "|".join(dict.fromkeys(thing.id for thing in things))
            group = element("g", pieces.tooltip(things[0]), markup, class_="piece", data_things=names)
            drawn.append(moved((x, y), group, scale=size / 100))
        self._layers["pieces"].append(element("g", *drawn, data_place=place.id))
