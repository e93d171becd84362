"""Writes options, constants and top-level `when`, each beside a twin that the engines must work out."""

import re

from expressions import NUMBER, NUMBERS, TRUTH, Expressions, Scope


class Constants(Expressions):
    """Expressions over figures and rows alone. In them, `turn` stands for an option."""

    def __init__(self, game):
        super().__init__(game.below)
        self.rows, self.fresh, self._game = game.rows, game.fresh, game
        self.sizes = {table: len(rows) for table, rows in game.rows.items()}
        self._rows = re.compile(rf"\b({'|'.join(row for rows in game.rows.values() for row in rows)})\b")
        # Each constant's name, and its twin's.
        self._twins = {"turn": "level_in_play", "fog": "fog_in_play", "hero": "hero_in_play"}
        self.constants = [("fog", TRUTH), ("hero", ("row", "Kind"))]

    def _search(self, scope):
        return None

    def _live(self, text):
        """The same expression, with nothing in it that the compiler can work out."""
        text = re.sub(r"\b\d+\b", r"(\g<0> + nought)", text)
        text = self._rows.sub(r"(\1 if nought == 0 else \1)", text)
        return re.sub(r"\w+", lambda word: self._twins.get(word[0], word[0]), text)

    def declarations(self):
        """Also gives pairs of figures that must be equal."""
        kinds = self.rows["Kind"]
        lines = [
            f"option level: 0..4 = {self.below(5)}",
            f"option fog: yes/no = {self.pick(('no', 'yes'))}",
            f"option hero: [{kinds[0]}, {kinds[2]}] = {self.pick((kinds[0], kinds[2]))}",
            "var nought: 0..1",
            "var level_in_play: 0..4 = level",
            "var fog_in_play: yes/no = fog",
            "var hero_in_play: Kind = hero",
        ]
        pairs = []
        for _ in range(3 + self.below(3)):
            table, name = self.table(), self.fresh("constant")
            kind = self.pick((NUMBER, TRUTH, NUMBERS, ("set", table), ("list", table), ("maybe", table)))
            text, typed = self.of(kind, Scope(depth=2)), f": set of {table}" * (kind[0] == "set")
            lines += [f"const {name}{typed} = {_fixed(text)}"]
            lines += [f"value {name}_in_play{typed.replace(':', ' gives')} = {self._live(text)}"]
            self._twins[name] = f"{name}_in_play"
            self.constants.append((name, kind))
            pairs.append([self._game.figure(one, kind) for one in (name, self._twins[name])])
        for _ in range(2 + self.below(2)):
            test, name = self.truth(Scope(depth=2)), self.fresh("linked")
            lines += [f"when {_fixed(test)}:", f"  const {name} = 1"]
            lines += [f"when not {_fixed(test)}:", f"  const {name} = 0"]
            pairs.append([name, f"(1 if {self._live(test)} else 0)"])
            self._game.constants.append((name, NUMBER))
        self._game.constants += self.constants
        return lines, pairs


def _fixed(text):
    return re.sub(r"\bturn\b", "level", text)
