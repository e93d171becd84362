"""Writes a whole well-typed game, whose log tells all that its values come to."""

from dataclasses import replace

from constants import Constants
from expressions import NUMBER, TRUTH, Field, Scope, Value
from hypothesis import strategies
from statements import Powers, Statements, indented


@strategies.composite
def games(draw):
    return Generator(lambda many: draw(strategies.integers(0, many - 1))).game()


class Generator(Statements):
    def game(self):
        self.may_fault = self.one_in(3)
        self.procedures, self.actions = [], []
        parts = [
            self._tables(),
            self._constants(),
            self._fields(),
            self._values(),
            self._probes(),
            self._procedures(),
        ]
        parts += [self._actions(), self._rules(), self._contest(), self._play(), self._bots()]
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"

    def _tables(self):
        # Tables of 9 rows get indexes, and sets of 64 take a second word.
        kinds, (width, height), men = (
            self.pick((3, 10)),
            self.pick(((3, 3), (2, 2), (4, 3), (4, 3), (9, 8))),
            self.pick((12, 12, 70)),
        )
        self.rows["Side"] = ["red", "blue", "robot"]
        self.rows["Kind"] = [f"kind{number}" for number in range(kinds)]
        self.rows["Cell"] = [f"{'abcdefghi'[x]}{y + 1}" for x in range(width) for y in range(height)]
        self.sizes = {"Man": 6} | {table: len(rows) for table, rows in self.rows.items()}
        self.fields += [
            Field("turn", None, (), NUMBER),
            Field("cost", "Kind", (), NUMBER),
            Field("x", "Cell", (), NUMBER),
            Field("owner", "Man", (), ("row", "Side")),
            Field("kind", "Man", (), ("row", "Kind"), self.one_in(2)),
            Field("at", "Man", (), ("maybe", "Cell"), self.one_in(4)),
        ]
        self.fixed = {"turn", "cost", "x"}
        kind, at = (", seen by it.owner" * field.is_secret for field in self.fields[-2:])
        return [
            'game "Generated"',
            "sides red, blue",
            "side robot played by nobody",
            "window main, reply, contest",
            *indented(
                "table Kind(cost: 0..4)",
                ["| name | cost |", *(f"| {row} | {self.below(5)} |" for row in self.rows["Kind"])],
            ),
            f"grid Cell(x: 1..{width}, y: 1..{height})",
            *indented(
                f"piece Man up to {men}", ["owner: Side", f"kind: Kind{kind}", f"at: Cell or none{at}"]
            ),
            "var turn: 0..9",
            "var alarms: 0..9, clamped",
            "value around(cell: Cell) = to in Cell where abs(to.x - cell.x) + abs(to.y - cell.y) == 1",
        ]

    def _constants(self):
        lines, pairs = Constants(self).declarations()
        told = [f'log "the evaluator has {{{ours}}}, the engine {{{theirs}}}"' for ours, theirs in pairs]
        return lines + indented("procedure compare_constants", ["nought = 0", *told])

    def _type(self):
        shape = self.pick(("number", "number", "maybe", "maybe", "set", "set", "truth", "list", "numbers"))
        return (shape, self.table() if shape in ("maybe", "set", "list") else None)

    def _fields(self):
        lines = []
        for number in range(5 + self.below(5)):
            table = self.pick((None, "Side", "Man", "Cell", "Kind", "Side"))
            keys = (self.pick(("Side", "Man", "Kind")),) * self.one_in(4)
            kind = (NUMBER, TRUTH)[number] if number < 2 else self._type()
            field = Field(self.fresh("field"), table, keys, kind, self.one_in(4))
            self.fields.append(field)
            spelled = self.spelled(kind)
            if kind == NUMBER:
                spelled = self.pick(("0..9", "-5..5 = 2", "0..300", "0..60 by 10", "-40000..40000"))
                spelled += "" if self.is_rash() else ", clamped"
            if field.is_secret:
                viewers = {"Side": "it", "Man": "it.owner"}.get(table, "red")
                spelled += self.pick(
                    (f", seen by {viewers}", ", hidden", f", seen by everyone if turn == 2 else {viewers}")
                )
            if self.one_in(5):
                spelled += f", reset {self.pick(('after', 'before'))} "
                spelled += self.pick(("take_turn", "procedure0", "action0"))
            elif number > 1 and self.one_in(5):
                self.settled.add(field.name)
            name = f"field {table}.{field.name}" if table else f"var {field.name}"
            lines.append(f"{name}{f'[{keys[0]}]' if keys else ''}: {spelled}")
        return lines

    def _parameters(self, may_be_many=False):
        """The scope that they make, and their text."""
        scope = Scope()
        for _ in range(self.below(3)):
            kinds = (("row", self.table()), ("row", self.table()), NUMBER, ("maybe", self.table()))
            scope = scope.with_name(
                self.fresh("given"), self.pick(kinds + (("set", self.table()),) * may_be_many)
            )
        listed = ", ".join(
            f"{name}: {self.pick(('0..3', 'number')) if kind == NUMBER else self.spelled(kind)}"
            for name, kind in scope.names
        )
        return scope, f"({listed})" if listed else ""

    def _values(self):
        steps = [*self.certain_steps(Scope(depth=1)), *self.certain_steps(Scope(depth=1))]
        lines, self._scopes = indented("procedure certain", [*steps, 'log "certain"']), {}
        self.has_certain = True
        for number in range(4 + self.below(4)):
            name, (scope, parameters) = f"value{number}", self._parameters(may_be_many=self.one_in(3))
            kind = self.pick(
                (NUMBER, NUMBER, TRUTH, ("set", self.table()), ("set", self.table()), ("maybe", self.table()))
            )
            header = f"value {name}{parameters} gives {self.spelled(kind)}"
            self.steps, self.has_peeked = 1, False
            lines += self._value_body(header, name, kind, scope)
            lines += self._modifiers(name, kind, scope) if self.one_in(3) else []
            self.values.append(
                Value(name, tuple(kind for _, kind in scope.names), kind, self.steps, self.has_peeked)
            )
        return lines + self._routes()

    def _routes(self):
        """Asks for many routes in one world, so that charts are drawn and read."""
        scope = Scope(depth=1, may_peek=False, callable=0).with_name("traveller", ("row", "Side"))
        scope = scope.with_name("here", ("row", "Cell")).with_name("next", ("row", "Cell"))
        open_way = self.pick(("not any(man.at == next for man in Man)", self.truth(scope)))
        limits = f", cost: 1 + {self.pick(('(next.x + turn) mod 3', self.small(scope)))}" * self.below(2)
        limits += f", within: {2 + self.below(4)}" * self.one_in(3)
        ends = f"[{', '.join(self.rows['Cell'][:: max(1, self.sizes['Cell'] // 3)])}]"
        self.values.append(Value("routes", (), NUMBER, 10**6, True))
        return [
            "value route(traveller: Side, start: Cell, end: Cell) = route_length(from: start, goal: end,",
            f"  step: next in around(here) where {open_way}{limits})",
            "value routes gives number = sum(route(side, a, b) mod 97 * position(b)",
            f"  for side in [red, blue] for a in [Cell.a1, Cell.b2] for b in {ends})",
        ]

    def _value_body(self, header, name, kind, scope):
        way = self.below(5)
        if way < 2:
            return [f"{header} = {self.of(kind, scope)}"]
        scope = replace(scope, depth=2)
        if way == 2 and (counters := scope.named(NUMBER)):
            again = ", ".join(f"{given} - 1" if given == counters[0] else given for given, _ in scope.names)
            stop = f"if {counters[0]} <= 0 or {self.truth(scope)}: return {self.of(kind, scope)}"
            self.steps *= 4
            return indented(header, [stop, f"return {name}({again})"])
        # A loop that reads a field or two directly is dear enough to be kept, and changes with them.
        query, _, inner = self.query(self.table(scope), scope)
        if kind == NUMBER or kind[0] == "set":
            change = (
                f"total = (total * 3 + {self.number(inner)}) mod 1009"
                if kind == NUMBER
                else f"total += {self.of(('maybe', kind[1]), inner)}"
            )
            start = f"let total: {self.spelled(kind)} = {self.of(kind, scope)}"
            return indented(header, [start, *indented(f"for {query}", [change]), "return total"])
        loop = indented(f"for {query}", [f"if {self.truth(inner)}: return {self.of(kind, inner)}"])
        return indented(header, [*loop, f"return {self.of(kind, scope)}"])

    def _clause_head(self, name, scope):
        return f"{name}({', '.join(given for given, _ in scope.names)})" if scope.names else name

    def _modifiers(self, name, kind, scope):
        head, scope, rule = self._clause_head(name, scope), replace(scope, depth=1), self.fresh("rule")
        ways = [lambda: f"modify {head} = {self.of(kind, scope)}"]
        if kind == NUMBER:
            ways += [
                lambda: f"modify {head} {self.pick(('+', '-', 'at least', 'at most'))} {self.number(scope)}"
            ]
            ways += [lambda: f"modify {head} {self.pick(('* 2', '/ 2', '/ 3 rounded up'))}"]
        elif kind == TRUTH:
            ways += [lambda: f"forbid {head}"] * 2
        elif kind[0] == "set":
            ways += [lambda: f"modify {head} {self.pick('+-')} {self.of(kind, scope)}"] * 2
        clauses = [f"{self.one_of(*ways)} when {self.truth(scope)}" for _ in range(1 + self.below(2))]
        return indented(f'rule {rule} "A modifier"', clauses)

    def figure(self, text, kind):
        """A number that tells this result from most others."""
        shape, table = kind
        if shape in ("set", "list"):
            return (
                f"sum(position(one) * position(one, {text}) for one in {text})"
                if shape == "list"
                else f"sum(position(one) for one in {text})"
            )
        return {"number": text, "truth": f"(1 if {text} else 0)", "numbers": f"sum({text})"}.get(
            shape
        ) or self.figure(f"({table} - ({table} - {text}))", ("set", table))

    def _probes(self):
        """Each probe is one number: what a value gives for several arguments, or a digest of a field."""
        probes = []
        for value in self.values:
            loops, given = "", []
            for place, (shape, table) in enumerate(value.parameters):
                if shape in ("row", "maybe", "number"):
                    few = (
                        "0..1"
                        if shape == "number"
                        else "Man"
                        if table == "Man"
                        else f"[{self.rows[table][0]}, {self.rows[table][-1]}]"
                    )
                    loops += f" for p{place} in {few}"
                given.append(f"p{place}" if shape != "set" else self.of((shape, table), Scope(depth=0)))
            figure = self.figure(value.name + (f"({', '.join(given)})" if given else ""), value.type)
            probes.append(f"sum({figure} mod 1009{loops})" if loops else figure)
        digests = [self._digest(field) for field in self.fields if field.name not in self.fixed]
        names = [f"probe{number}" for number in range(len(probes + digests))]
        said = " ".join(f"{{{name}}}" for name in names)
        return [
            *(
                f"value {name} gives number = {text}"
                for name, text in zip(names, probes + digests, strict=True)
            ),
            f'procedure probe: log "probes {said}"',
            f'display: put "{said}"',
            f'look of cell in [Cell.a1]: label: "{said}"',
        ]

    def _digest(self, field):
        """Made dear on purpose, and reading this field alone: it goes stale if a write misses the stamp."""
        axes = [(f"p{place}", table) for place, table in enumerate(filter(None, (field.table, *field.keys)))]
        place = ("p0." if field.table else "") + field.name + (f"[{axes[-1][0]}]" if field.keys else "")
        figure = self.figure(place, field.type)
        if field.is_secret and self.one_in(2):
            figure = f"(7 if blue sees {place} else 0)"
        loops = "".join(f" for {name} in {table}" for name, table in axes)
        weight = "".join(f" * position({name})" for name, _ in axes[:1])
        return f"sum({figure} mod 101{weight}{loops}) + ballast" if loops else f"{figure} + ballast"

    def _procedures(self):
        lines = [
            "var weight: 0..1",
            "value ballast = 0 if weight == 0 else sum(weight * n * k for n in 1..12 for k in 1..12)",
        ]
        for number in range(2 + self.below(2)):
            name, (scope, parameters) = f"procedure{number}", self._parameters(may_be_many=True)
            body = self.block(scope, Powers(2, tuple(self.procedures), may_ask=True))
            if counters := scope.named(NUMBER):
                again = ", ".join(
                    f"{given} - 2" if given == counters[0] else given for given, _ in scope.names
                )
                body.insert(0 if self.one_in(2) else len(body), f"if {counters[0]} > 1: {name}({again})")
            lines += indented(f"procedure {name}{parameters}", body)
            self.procedures.append((name, tuple(kind for _, kind in scope.names)))
            self._scopes[name] = scope
        return lines

    def _domains(self, scope, most):
        """The parameters of an action, each with its options."""
        chosen = []
        for _ in range(1 + self.below(most)):
            if self.one_in(4):
                name = self.fresh("amount")
                chosen.append(f"{name} in 0..{self.small(scope)}")
                scope = scope.with_name(name, NUMBER, 3)
            else:
                query, _, scope = self.query(self.table(scope), scope)
                chosen.append(query)
        return chosen, scope

    def _actions(self):
        lines = []
        for number in range(3 + self.below(2)):
            name, window = f"action{number}", "reply" if number == 2 else "main"
            chosen, scope = self._domains(Scope(depth=1), 3)
            if self.one_in(4) and scope.rounds < 20:
                table = self.table(scope)
                several, scope = self.several(self.query(table, scope)[0], table, scope)
                chosen.append(several)
            if self.one_in(4):
                chosen.append(f"{(given := self.fresh('worked'))} = {self.number(scope)}")
                scope = scope.with_name(given, NUMBER)
            self._scopes[name] = scope
            body = [f"require {self.truth(scope)}" for _ in range(self.below(2))]
            inner = replace(scope, rounds=1).with_name("doer", ("row", "Side"))
            body += [
                "let doer: Side = actor",
                *self.block(inner, Powers(1, tuple(self.procedures), may_ask=True)),
            ]
            body += ["offer reply to side_after(doer) or pass"] * (window == "main" and self.one_in(3))
            secretly = " secretly" * self.one_in(5)
            lines += indented(f"action {name}({', '.join(chosen)}){secretly} during {window}", body)
            self.actions.append(name)
        return lines

    def _rules(self):
        lines = []
        for _ in range(2 + self.below(4)):
            rule, name = self.fresh("rule"), self.pick(self._scopes)
            scope = replace(self._scopes[name], depth=1, rounds=1)
            head, when = self._clause_head(name, scope), f"when {self.truth(scope)}"
            way = self.pick(("after", "before", "instead of", "forbid", "whenever"))
            if way == "forbid":
                lines += [f'rule {rule} "A ban": forbid {head} {when}']
                lines += [
                    f'rule {rule}_lifted "An exception": allow {head} despite {rule} when {self.truth(scope)}'
                ] * self.below(2)
            elif way == "whenever":
                body = ["alarms += 1", *self.block(Scope(), Powers(0), 1)]
                lines += indented(
                    f'rule {rule} "A trigger"',
                    indented(f"whenever alarms < turn and {self.truth(Scope(depth=1))}", body),
                )
            else:
                body = self.block(scope, Powers(1), 2)
                body += {"before": [f"if {self.truth(scope)}: cancel"], "instead of": ["proceed"]}.get(
                    way, []
                ) * self.below(2)
                lines += indented(f'rule {rule} "A hook"', indented(f"{way} {head} {when}", body))
        return lines

    def _contest(self):
        """An action that says how far it falls short of the best, which a plain query finds."""
        chosen, scope = self._domains(Scope(depth=1, may_peek=False), 3)
        ranks = []
        for _ in range(1 + self.below(3)):
            # A rank may need only the first parameters, and is then worked out early.
            known = replace(scope, names=scope.names[: 1 + self.below(len(scope.names))])
            ranks.append((self.pick(("highest", "lowest")), self.local(NUMBER, known) or self.small(known)))
        required, wanted = self.truth(scope), f"({self.truth(scope)} or {self.truth(scope)})"
        score = " + ".join(
            f"{100 // 10**n * (1 if how == 'highest' else -1)} * {rank}"
            for n, (how, rank) in enumerate(ranks)
        )
        rivals = f"({score}) if {required} and {wanted} else -999 for {' for '.join(chosen)}"
        head = self._clause_head("compete", scope)
        prefer = f"when {wanted}: prefer {', then '.join(f'{how} {rank}' for how, rank in ranks)}"
        self._contest_line = f"choose {head} {prefer}"
        return [
            f"value best gives number = max({rivals}, default: -999)",
            *indented(
                f"action compete({', '.join(chosen)}) during contest",
                [f"require {required}", f'log "{{actor}} falls short by {{best - ({score})}}"'],
            ),
            f'rule competitor "It takes the best": decide {head} for robot {prefer}',
            *indented(
                "procedure hold_contest(side: Side)",
                ["offer contest to side or pass", 'otherwise: log "{side} falls short by {best + 999}"'],
            ),
        ]

    def _play(self):
        start = [
            f"new Man(owner: {self.pick(self.rows['Side'])}, kind: random(Kind), at: random(Cell))"
            for _ in range(3)
        ]
        scope = Scope(depth=2, may_roll=True).with_name("man", ("row", "Man"))
        writes = [
            line for field in self.fields if field.name not in self.fixed for line in self.write(field, scope)
        ]
        powers = Powers(2, tuple(self.procedures), may_ask=True)
        turn = [*indented("repeat 2", ["offer main to side or pass", "probe()"]), "hold_contest(side)"]
        turn += ["if side != robot: offer main to side until pass"] * self.one_in(4)
        turn += self.block(Scope().with_name("side", ("row", "Side")), powers)
        rounds = [
            "turn += 1",
            # Written in every round, so that the optimizer counts the ballast as dear.
            "weight = 0",
            "for side in Side: take_turn(side)",
            *self._private(Scope(depth=2), powers),
            "probe()",
        ]
        ending = f'after take_turn(side) when turn > 2: side wins "won" when {self.truth(Scope(depth=2))}'
        score = self.small(Scope(depth=2).with_name("side", ("row", "Side")))
        return [
            *indented("procedure take_turn(side: Side)", turn),
            *indented(
                "procedure play",
                [
                    "compare_constants()",
                    "probe()",
                    *start,
                    *indented("for man in Man", writes),
                    "probe()",
                    *indented("repeat 3", rounds),
                    'draw "over"',
                ],
            ),
            *indented("victory", [ending, f"each side scores count(winners) + {score}"]),
        ]

    def _bots(self):
        decides, tactics = [], [self._contest_line]
        scopes = {name: self._scopes[name] for name in self.actions}
        scopes |= {name: Scope().with_name(name, ("row", table)) for name, table in self.choices[:3]}
        for name, scope in scopes.items():
            head, scope = (
                self._clause_head(name, scope) if name in self.actions else name,
                replace(scope, depth=1),
            )
            if self.one_in(2):
                decides.append(
                    f"decide {head} for robot when {self.truth(scope)}: prefer {self.ranking(scope)}"
                )
            if self.one_in(2):
                scope = replace(scope, may_peek=self.is_rash())
                tactics.append(f"choose {head} when {self.truth(scope)}: prefer {self.ranking(scope)}")
        return (indented('rule tactics "The robot\'s"', decides) if decides else []) + indented(
            "strategy", tactics
        )
