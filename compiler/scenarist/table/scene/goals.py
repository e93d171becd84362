"""The lists and places that the endings name. They are read through a `Knowledge`, so none tells a secret."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden
from scenarist.runtime.compiled import written as w
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.scene.model import SIGNS, Goal, Scene, thing_id
from scenarist.table.why.decoding import Reader
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES

_NAMED_OUTRIGHT = "Named in an ending"


class Listed(NamedTuple):
    title: str
    is_list: bool
    is_constant: bool
    # Each member's id and name.
    members: tuple[tuple[str, str], ...]


def lists_of(knowledge: Knowledge) -> list[Listed]:
    """Leaves out those that the seat cannot know, and those that set-up has yet to settle."""
    found: list[Listed] = []
    with suppress(ScenarioError, *FAILURES):
        goals = w.written(knowledge.game)["goals"]
        evaluator = SeatEvaluator(knowledge) if goals else None
        for goal in goals:
            assert evaluator
            with suppress(Hidden, *FAILURES):
                found += _cases(evaluator, goal)
    return found


def _cases(evaluator: SeatEvaluator, goal: w.Goal) -> Iterator[Listed]:
    knowledge, reader = evaluator.knowledge, Reader(evaluator.decoded)
    rows, table = reader.expression(goal["rows"]), knowledge.game.tables[goal["holds"] - Tag.TABLES]
    cases: list[tuple[str, Bound]] = [(goal["title"], {})]
    if goal["each"]:
        tag, among = goal["each"]
        cases = [
            (goal["title"].replace(w.GAP, knowledge.name(tag, one)), {reader.variable(0): one})
            for one in evaluator.members(reader.expression(among), {})
        ]
    for title, bound in cases:
        with suppress(Hidden, *FAILURES):
            held = evaluator.value(rows, bound)
            members = tuple(
                (thing_id(table.name, table.rows[row - 1]), knowledge.name(goal["holds"], row))
                for row in dict.fromkeys(held if isinstance(held, tuple) else (int(held),))
                if row
            )
            is_constant = isinstance(rows, m.Const) and table.name != "Side"
            if members and (is_constant or len(members) < len(table.rows)):
                yield Listed(title[:1].upper() + title[1:], isinstance(held, tuple), is_constant, members)


def placed(scene: Scene, lists: list[Listed]) -> list[Goal]:
    """Each list of places gets a sign. One that has every place of its kind says nothing, and is left out."""
    if not lists:
        return []
    on_board = {name: place for name in scene.things if (place := _place(scene, name))}
    outright = dict.fromkeys(one for listed in lists if not listed.title for one in listed.members)
    loose = Listed(_NAMED_OUTRIGHT, True, True, tuple(one for one in outright if one[0] in on_board))
    found: list[Goal] = []
    for title, is_list, is_constant, members in (*(listed for listed in lists if listed.title), loose):
        ids, names = [name for name, _ in members], tuple(name for _, name in members)
        places = tuple(dict.fromkeys(on_board[name] for name in ids if name in on_board))
        kind = ids[0].partition(":")[0] + ":" if ids else ""
        is_all = len(ids) > 1 and all(name in ids for name in on_board if name.startswith(kind))
        is_all &= not is_constant or len(places) == len(scene.places)
        if places and not is_all and all(places != goal.places for goal in found):
            found.append(
                Goal(title, names, places, SIGNS[sum(bool(goal.sign) for goal in found) % len(SIGNS)])
            )
        elif names and is_list and not places:
            found.append(Goal(title, names))
    return found


def _place(scene: Scene, name: str) -> str:
    """The place that a thing is, or that it is part of, as a city is of its hex."""
    thing = scene.things[name]
    holder = thing if thing.shown else scene.things.get(thing.inside)
    return holder.id if holder and holder.is_place else ""
