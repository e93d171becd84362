"""Watches a game from one seat, for changes that it sees and is not told of."""

import re
from itertools import product

from scenarist.analysis.effects import Analysis
from scenarist.language import tree as m
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.knowledge import Knowledge

PLACE = ("place",)
OFF_THE_BOARD = ("Offstage",)
# A move may be announced this many lines before its pieces go, as they are picked one by one.
LEAD_UP = 6


def drawn_fields(program):
    """The titles of the fields that the looks or the display name themselves, or through a value."""
    drawing = [*program.looks, *filter(None, [program.display])]
    effects = Analysis(program, []).of(*(step for one in drawing for step in program.body(one)))
    return {read.title for read in effects.reads if isinstance(read, m.Field)}


class Watcher:
    """It follows which pieces there are and where, and each number of a row or piece that is drawn."""

    def __init__(self, match, seat, drawn):
        self._match, self._game, self._seat = match, match.game, match.game.seats.index(seat) + 1
        self._fields = [
            (number, stored)
            for number, stored in enumerate(self._game.fields)
            if stored.axes
            and stored.name in drawn
            and stored.address < match.machine.layout.world_end
            and (stored.shape, stored.holds) == ("one", Tag.NUMBER)
        ]
        self._seen, self._heard = self._sight(), len(match.events)
        self._lines, self._owed = [], []

    def _sight(self):
        """By (table, row): the words by which a line may name it, and what is seen of it."""
        found = {}
        with self._match.machine.restoring():
            known = Knowledge(self._match.machine, self._seat)

            def thing(table, row):
                if (table, row) not in found:
                    place = known.place(Tag.TABLES + table, row)
                    name = known.name(Tag.TABLES + table, row)
                    # A piece's name may end in its strength.
                    names = {re.sub(r" \d+$", "", name) if place else name, place}
                    found[table, row] = names - {None}, {PLACE: None if place in OFF_THE_BOARD else place}
                return found[table, row][1]

            for table, rows in enumerate(self._game.tables):
                for row in known.rows(table) if rows.in_play is not None else []:
                    thing(table, row)
            for number, stored in self._fields:
                for rows in product(*map(known.rows, stored.axes)):
                    # What the seat alone sees, such as its budget, is told with its options.
                    if known.sees(number, rows) and not (
                        stored.secret and self._game.tables[stored.axes[0]].in_play is None
                    ):
                        keys = map(known.name, (Tag.TABLES + axis for axis in stored.axes[1:]), rows[1:])
                        thing(stored.axes[0], rows[0])[stored.name, *keys] = known.read(number, rows)
        return found

    def untold(self):
        """Call it after each decision. A change may be told until the seat is next asked."""
        machine = self._match.machine
        # While another side acts in private, the seat is shown the world as it was before.
        if machine[Slot.WAITING] and machine[Slot.MUTED] and machine[Slot.CHOOSER] != self._seat:
            return []
        before, events = self._seen, self._match.events[self._heard :]
        self._seen, self._heard = self._sight(), len(self._match.events)
        lead_up, news = (
            self._lines[-LEAD_UP:],
            [one.text.casefold() for one in events if (one.tag, one.value) == (Tag.LINE, self._seat)],
        )
        self._lines += news
        for key in before.keys() | self._seen.keys():
            (old_names, old), (names, new) = (one.get(key, (set(), {})) for one in (before, self._seen))
            changed = [what for what in old.keys() & new.keys() if old[what] != new[what]]
            # What comes or goes off the board is no news.
            changed += [PLACE] * bool((old or new).get(PLACE) and not (old and new))
            for what in changed:
                # A number that has a key, such as a kind of troop, is told by that.
                words = {name.casefold() for name in what[1:] or old_names | names}
                if what != PLACE or not _is_named(words, lead_up):
                    self._owed.append(
                        (words, f"{what[0]} of {sorted(words)}: {old.get(what)} to {new.get(what)}")
                    )
        self._owed = [(words, change) for words, change in self._owed if not _is_named(words, news)]
        asked = self._match.question
        if asked and asked.seat != self._game.seats[self._seat - 1]:
            return []
        owed, self._owed = self._owed, []
        return [f"{change}, after {self._lines[-4:]}" for _, change in owed]


def _is_named(words, lines):
    return any(word in line for word in words for line in lines)
