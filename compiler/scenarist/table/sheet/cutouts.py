"""What a game's `kit` declarations say is to be cut out."""

from dataclasses import dataclass, field, replace

from scenarist.language import look_words
from scenarist.language import tree as m
from scenarist.language.evaluator import Bound
from scenarist.runtime.compiled import written as w
from scenarist.runtime.compiled.memory import Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Machine
from scenarist.support.diagnostics import Diagnostic, Place, ScenarioError
from scenarist.table.rules.parts import sentence
from scenarist.table.scene.model import Scene, Thing, thing_id
from scenarist.table.why.decoding import Reader
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.working import FAILURES

# The least and the most of each figure. A size is in millimetres, and must fit on a page.
_BOUNDS = {"size": (8, 180), "copies": (0, 1000), "steps": (0, 12), "pips": (0, 100)}
MOST_CUTOUTS = 5000


@dataclass
class Cutout:
    """The thing has its colour. With no `size`, it has the usual one for its shape."""

    thing: Thing
    copies: int = 1
    size: int = 0
    # The strength of a block that is turned as it weakens.
    steps: int = 0
    owners: list[Thing] = field(default_factory=list)


@dataclass
class Declared:
    groups: dict[str, list[Cutout]] = field(default_factory=dict)
    # Of a usual place on the map, or 0.
    place_size: int = 0


def declared(machine: Machine, scene: Scene) -> Declared:
    """A later kit takes the place of one with the same heading. The caller restores the machine."""
    reader, found = _Reader(Knowledge(machine, 0), scene), Declared()
    for kit in w.written(machine.game)["kits"]:
        heading, cutouts = reader.read(kit)
        if not heading:
            found.place_size = cutouts[0].size if cutouts else 0
            continue
        owners = {owner.id: owner for one in cutouts for owner in one.owners}.values()
        wanted = [one for one in cutouts if one.copies]
        owned = [_owned(one, owner) for owner in owners for one in wanted if owner in one.owners]
        found.groups[heading] = owned + [one for one in wanted if not one.owners]
        if sum(one.copies for group in found.groups.values() for one in group) > MOST_CUTOUTS:
            raise _wrong(
                kit, f"This makes more than {MOST_CUTOUTS:,} things to cut out.", "Give fewer copies."
            )
    return found


def with_its_rule(thing: Thing, machine: Machine) -> Thing:
    """A card bears the rule or spell of its own name, unless a look or a kit has given it a note."""
    row = thing.id.partition(":")[2]
    told = [rule.description for rule in machine.game.about.rules if rule.name == row]
    return replace(thing, notes=[sentence(note) if note in told else note for note in thing.notes or told])


def _owned(cutout: Cutout, owner: Thing) -> Cutout:
    return replace(cutout, thing=replace(cutout.thing, colour=owner.colour)) if owner.colour else cutout


def _wrong(kit: w.Sheet, message: str, hint: str) -> ScenarioError:
    return ScenarioError(Diagnostic("limit", message, Place(kit["file"], kit["line"]), hint))


class _Reader(SeatEvaluator):
    def __init__(self, knowledge: Knowledge, scene: Scene) -> None:
        super().__init__(knowledge)
        self._scene, self._heading, self._cutouts = scene, "", list[Cutout]()

    def read(self, kit: w.Sheet) -> tuple[str, list[Cutout]]:
        self._kit, self._cutouts = kit, []
        try:
            self.run(Reader(self.decoded).block(kit["body"]), {})
        except FAILURES:
            message = "This kit cannot be worked out as the game starts."
            hint = "It is written before anyone has chosen. Test for none, and for empty lists, first."
            raise ScenarioError(Diagnostic("none", message, Place(kit["file"], kit["line"]), hint)) from None
        return self._heading, self._cutouts

    def unusual(self, call: m.Builtin, bound: Bound) -> m.Constant:
        if not isinstance(call, m.Look):
            return super().unusual(call, bound)
        key, given = call.key, call.arguments
        if key == "kit":
            self._heading = str(self.value(given[0], bound))
        elif key == "of":
            subject = self._things(given[0], bound)[0] if given else Thing("", self._heading, shape="block")
            self._cutouts.append(Cutout(replace(subject, badges=[*subject.badges], notes=[*subject.notes])))
            self._given: set[str] = set()
        else:
            self._take(self._cutouts[-1], key, given[0], bound)
            self._given.add(key)
        return 0

    def _things(self, rows: m.Expr, bound: Bound) -> list[Thing]:
        held, tag = self.value(rows, bound), self.decoded.tag(rows.type)
        table, found = self.knowledge.game.tables[tag - Tag.TABLES], []
        for row in filter(None, held if isinstance(held, tuple) else (int(held),)):
            name = thing_id(table.name, table.rows[row - 1])
            found.append(
                replace(self._scene.things.get(name, Thing(name)), name=self.knowledge.name(tag, row))
            )
        return found

    def _take(self, cutout: Cutout, key: str, value: m.Expr, bound: Bound) -> None:
        thing = cutout.thing
        if key in _BOUNDS:
            figure, (least, most) = self.figure(value, bound), _BOUNDS[key]
            if not least <= figure <= most:
                hint = f"It may be {least} to {most}{' millimetres' * (key == 'size')}."
                raise _wrong(self._kit, f"This kit's '{key}' comes to {figure}.", hint)
            setattr(thing if key == "pips" else cutout, key, figure)
        elif key == "owner":
            cutout.owners = self._things(value, bound)
        elif key == "like":
            for other in self._things(value, bound):
                for part in ("shape", "colour", "icon", "symbol", "label", "marks"):
                    setattr(thing, part, getattr(other, part) or getattr(thing, part))
        else:
            self._write_on(thing, key, str(self.value(value, bound)))

    def _write_on(self, thing: Thing, key: str, words: str) -> None:
        if key in ("badge", "note"):
            # The look's own often tell how play stands, so the kit's take their place.
            written = thing.badges if key == "badge" else thing.notes
            written[:] = [*(written if key in self._given else []), *([words] if words else [])]
        elif key == "colour":
            thing.colour = look_words.colour_code(words) or thing.colour
        elif not words or words in {"shape": look_words.SHAPES, "icon": look_words.ICONS}.get(key, (words,)):
            setattr(thing, key, words)
