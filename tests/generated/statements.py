"""Writes well-typed statements, as lists of lines."""

from dataclasses import replace
from typing import NamedTuple

from expressions import NUMBER, NUMBERS, TRUTH, Expressions

LONGEST_LIST = 6


class Powers(NamedTuple):
    """What a block may do besides changing fields."""

    nesting: int = 2
    procedures: tuple = ()
    may_ask: bool = False
    # The name of the side that decides, if the block is private.
    private: str | None = None
    in_loop: bool = False


def indented(header, lines):
    return [f"{header}:", *(f"  {line}" for line in lines)]


class Statements(Expressions):
    def __init__(self, below):
        super().__init__(below)
        # Fields that no block writes; and those that only the set-up does, for which cheap values are kept.
        self.fixed, self.settled = set(), set()
        self.choices, self.has_certain = [], False

    def block(self, scope, powers, most=3):
        lines, scope = [], replace(scope, may_roll=True, depth=2)
        for _ in range(1 + self.below(most)):
            if self.one_in(6):
                kind = self.pick((NUMBER, ("maybe", self.table()), ("set", self.table())))
                name = self.fresh("local")
                lines.append(f"let {name}: {self.spelled(kind)} = {self.of(kind, scope)}")
                scope = scope.with_name(name, kind)
            lines += self.statement(scope, powers)
            lines += ["probe()"] * (scope.rounds <= 4 and self.one_in(3))
        return lines

    def spelled(self, kind):
        shape, table = kind
        return {
            "number": "number",
            "truth": "yes/no",
            "numbers": f"list of 0..3 up to {LONGEST_LIST}",
            "row": table,
            "maybe": f"{table} or none",
            "set": f"set of {table}",
            "list": f"list of {table} up to {LONGEST_LIST}",
        }[shape]

    def of(self, kind, scope):
        if scope.depth < 2 or not self.one_in(12):
            return super().of(kind, scope)
        scope = replace(scope.deeper, may_roll=False)
        steps = self.certain_steps(scope)
        if self.has_certain and scope.may_peek:
            self.has_peeked = True
            steps += ["certain()"] * self.below(2)
        value = self.of(kind, scope)
        return f"({value} supposing {' and '.join(steps)})" if steps else value

    def certain_steps(self, scope):
        """Simple steps that neither roll nor ask, and so may be supposed."""
        ways = (self._write, self._write, self._write, self._remove)
        lines = [line for _ in range(1 + self.below(2)) for line in self.pick(ways)(scope, Powers()) or []]
        return [line for line in lines if not line.startswith(("if ", "shuffle "))]

    def statement(self, scope, powers):
        ways = [self._write] * 6 + [
            self._make,
            self._remove,
            self._show,
            self._log,
            self._perform,
            self._leave,
        ]
        if powers.nesting:
            ways += [self._if, self._for, self._for, self._repeat, self._choose, self._choose, self._private]
        return self.one_of(*(lambda way=way: way(scope, powers) for way in ways))

    def _write(self, scope, powers):
        fields = [
            field for field in self.reachable_fields(scope) if field.name not in self.fixed | self.settled
        ]
        if powers.private and not self.is_rash():
            # Sides that act at once must not give one cell different values.
            fields = [field for field in fields if field.table == "Side" or field.type[0] in ("set", "truth")]
            scope = replace(
                scope,
                names=tuple(n for n in scope.names if n[1] != ("row", "Side") or n[0] == powers.private),
            )
        return fields and self.write(self.pick(fields), scope, powers.private)

    def write(self, field, scope, side=None):
        place, (shape, table) = self.place(field, scope), field.type
        if side and field.table == "Side" and not field.keys:
            place = f"{side}.{field.name}"
        if shape == "number":
            sign, given = self.pick(("=", "+=", "-=")), self.number(scope)
            # The checker refuses a constant that is off the field's steps.
            return [f"{place} {sign} {given}{' + nought' * given.startswith('linked')}"]
        if shape == "set":
            given = self.of((self.pick(("maybe", "set", "list")), table), scope)
            return [f"{place} {self.pick(('+=', '=', '-='))} {given}"]
        if shape not in ("list", "numbers"):
            return [f"{place} = {self.of(field.type, scope)}"]
        member = self.small(scope) if field.type == NUMBERS else self.of(("maybe", table), scope)
        room = "" if self.is_rash() else f"if count({place}) < {LONGEST_LIST}: "
        adding = f"{room}{place} += {member}"
        return [
            self.pick(
                (
                    *(adding, adding, adding, f"{place} -= {member}", f"shuffle {place}", f"{place} = []"),
                    f"if any({place}): let {self.fresh('taken')} = take({place})",
                )
            )
        ]

    def _make(self, scope, powers):
        given = [
            f"{name}: {self.of(('row', name_of), scope)}"
            for name, name_of in (("owner", "Side"), ("kind", "Kind"))
        ]
        given += [f"at: {self.of(('maybe', 'Cell'), scope)}"] * self.below(2)
        name = self.fresh("made")
        lines = [f"let {name} = new Man({', '.join(given)})"]
        lines += self._write(scope.with_name(name, ("row", "Man")), powers) or []
        return indented(f"if {'turn > 0' if self.is_rash() else 'count(Man) < 5'}", lines)

    def _remove(self, scope, _):
        men = self.local(("row", "Man"), scope) or self.of((self.pick(("maybe", "set")), "Man"), scope)
        return [f"remove {men}"]

    def _show(self, scope, _):
        secrets = [field for field in self.reachable_fields(scope) if field.is_secret]
        if not secrets:
            return None
        place = self.place(self.pick(secrets), scope)
        to = self.pick(("", f" to {self.pick(self.rows['Side'])}"))
        return [self.pick((f"reveal {place}{to}", f"show {place}{to}", f"conceal {place}"))]

    def _log(self, scope, _):
        kind = self.pick(
            (NUMBER, TRUTH, NUMBERS, *((shape, self.table()) for shape in ("maybe", "set", "list")))
        )
        return [f'log "saw {{{self.of(kind, replace(scope, may_roll=False))}}}"' + " to red" * self.one_in(3)]

    def _perform(self, scope, powers):
        fitting = [one for one in powers.procedures if self.can_give(one[1], scope)]
        if not fitting or scope.rounds > 4 or powers.private:
            return None
        name, parameters = self.pick(fitting)
        return [f"{name}({self.arguments(parameters, scope)})"]

    def _leave(self, scope, powers):
        return powers.in_loop and [f"if {self.truth(scope)}: {self.pick(('skip', 'break'))}"]

    def _inside(self, scope, powers, **changes):
        return self.block(scope, powers._replace(nesting=powers.nesting - 1, **changes), most=2)

    def _if(self, scope, powers):
        lines = indented(f"if {self.truth(scope)}", self._inside(scope, powers))
        return lines + (indented("else", self._inside(scope, powers)) if self.one_in(2) else [])

    def _for(self, scope, powers):
        query, _, inner = self.query(self.table(scope), scope)
        return indented(
            f"for {query}",
            self._inside(inner, powers, in_loop=True, may_ask=powers.may_ask and inner.rounds <= 12),
        )

    def _repeat(self, scope, powers):
        inner = replace(scope, rounds=2 * scope.rounds)
        return indented(f"repeat {self.small(scope)}", self._inside(inner, powers, in_loop=True))

    def _choose(self, scope, powers):
        if not powers.may_ask:
            return None
        side, table = powers.private or self.subject("Side", scope), self.table(scope)
        if self.one_in(6):
            return indented(f'if {side} agrees to "it"', self._inside(scope, powers))
        query, name, inner = self.query(table, replace(scope, may_roll=False))
        self.choices.append((name, table))
        manner = self.pick(("", "may ", "secretly ", "secretly may "))
        if self.one_in(3):
            query, inner = self.several(query, table, scope)
        header = f"{side} {manner}choose {query}" + " unless obvious" * self.one_in(4)
        lines = indented(header, self._inside(replace(inner, rounds=scope.rounds), powers))
        return lines + ([] if self.is_rash() else ['otherwise: log "no choice"'])

    def _private(self, scope, powers):
        if not powers.may_ask or scope.rounds > 4:
            return None
        if self.one_in(2) and not powers.private:
            side = self.fresh("side")
            inner = scope.with_name(side, ("row", "Side"), 2)
            body = self._inside(inner, powers, private=side, in_loop=False)
            body += self._choose(inner, Powers(1, may_ask=True, private=side))
            return [*indented(f"simultaneously for {side} in Side", body), "probe()"]
        side = powers.private or self.pick(("red", "blue"))
        body = self._inside(scope, powers, in_loop=False)
        return [
            *indented(
                f"draft by {side}", [*body, f'if {side} agrees to "redo" and roll(d2) == 1: start over']
            ),
            "probe()",
        ]
