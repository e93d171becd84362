"""Answers a player's `why`: which rules made a figure, or what rules out a move."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product

from scenarist.language import tree as m
from scenarist.language.evaluator import Bound, Hidden, Run
from scenarist.language.types import TEXT, Collection, SetOf, Type
from scenarist.runtime import picks, views
from scenarist.runtime.compiled.memory import Slot, Tag
from scenarist.runtime.knowledge import Knowledge
from scenarist.runtime.machine import Machine
from scenarist.runtime.narration import DONE, PASS, inflected
from scenarist.support.diagnostics import ScenarioError, listing, suggest
from scenarist.table.prompts import Option, Prompt
from scenarist.table.why.decoding import Reader
from scenarist.table.why.imagining import SeatEvaluator
from scenarist.table.why.reasons import Reason, Reasons
from scenarist.table.why.working import FAILURES

_MOST_CASES = 40
_MOST_SELECTIONS = 256
_MOST_TOLD = 4
_MOST_WORDS = 24
_PLACING = ("in", "at", "from")
_FILLERS = ("to", "of", "for", "the", "a", "my", "with", "by", "via", "on", "and")
_SECRET = "that depends on something that you cannot see"
_UNWORKABLE = "that cannot be worked out just now"
# For each of the first parameters, what it may be.
Given = list[Sequence[m.Constant]]
# What the board says of a row of a table.
Noting = Callable[[str, str, Knowledge], list[str]]


def answer(
    machine: Machine, seat: int, question: str, prompt: Prompt | None = None, notes: Noting | None = None
) -> list[Reason]:
    """`prompt` tells how far the seat has got with its answer. Leaves the machine in the seat's world."""
    try:
        return Why(machine, seat, prompt, notes).answer(_words(question)[:_MOST_WORDS])
    except (ScenarioError, *FAILURES):
        return [Reason("This game's reasons are damaged. Compile it again.")]


def _words(text: str) -> list[str]:
    return re.findall(r"(?<!\w)-\d+|[^\W_]+", text.casefold())


class Why:
    def __init__(
        self, machine: Machine, seat: int, prompt: Prompt | None = None, notes: Noting | None = None
    ) -> None:
        self._prompt, self._machine = prompt, machine
        self._game, waiting = machine.game, machine[Slot.WAITING]
        is_asked = waiting and views.player_of(machine, machine[Slot.CHOOSER]) == seat
        self._choice = self._game.choices[waiting - 1] if is_asked else None
        self._is_asked = is_asked
        self._may_pass = is_asked and machine[Slot.MAY_PASS]
        self._open_options = machine.figures(machine[Slot.OPTIONS]) if is_asked else []
        self._notes = notes
        self.knowledge = Knowledge(machine, seat)
        self._side = machine[Slot.CHOOSER] if is_asked else seat
        self._evaluator = SeatEvaluator(self.knowledge)
        self._decoded, self._reasons = self._evaluator.decoded, Reasons(self._evaluator, self._noted)
        if is_asked:
            self._evaluator.act_as(self._side)
        self._values = [value for value in self._decoded.values if value.result != TEXT]
        self._actions = self._decoded.actions
        self.offered = [
            routine
            for routine, action in self._actions.items()
            if any(window.name == self._window for window in action.windows)
        ]

    def answer(self, words: list[str]) -> list[Reason]:
        is_refusal = words[:1] == ["not"]
        words = words[is_refusal:]
        if not words:
            return self._topics()
        if words == ["pass"] and self._window:
            return self._passing()
        if words == ["pass"] and self._is_asked:
            return [
                Reason("pass: nothing forbids it" if self._may_pass else "pass: this choice must be made")
            ]
        if spending := self._spending(words):
            return spending
        offered = self.offered
        known = (
            [*offered, *self._actions, *self._values]
            if is_refusal
            else [*offered, *self._values, *self._actions]
        )
        named = [one for one in known if _words(one.name) == words[: len(_words(one.name))]]
        named.sort(key=lambda one: -len(_words(one.name)))
        for one in named:
            rest, is_action = words[len(_words(one.name)) :], one in self._actions
            for given in self._readings(self._asked_for(one), rest):
                return self._action(one, given) if is_action else self._figures(one, given)
        if is_refusal and (told := self._going_on(words)):
            return told
        for action in offered if len(offered) == 1 or is_refusal else []:
            for given in self._readings(self._asked_for(action), words):
                return self._action(action, given)
        return (is_refusal and self._not_offered(words)) or self._things(words) or self._lost(words, named)

    @property
    def _window(self) -> str | None:
        return self._choice.name if self._choice and self._choice.options == Tag.ACTION else None

    def _asked_for(self, routine: m.Routine) -> Sequence[m.Variable]:
        if routine not in self._actions:
            return routine.parameters
        return [p for p, chosen in zip(routine.parameters, self._chosen(routine), strict=True) if chosen]

    def _chosen(self, action: m.Routine) -> list[bool]:
        offered = next(one for one in self._game.actions if one.name == action.name)
        return [parameter.chosen for parameter in offered.parameters]

    def _tag(self, parameter: m.Variable) -> int:
        return self._decoded.tag(parameter.type)

    def _noted(self, kind: Type | None, row: int) -> list[str]:
        table = self._game.tables[self._decoded.tag(kind) - Tag.TABLES]
        return self._notes(table.name, table.rows[row - 1], self.knowledge) if self._notes else []

    # Reading the question

    def _going_on(self, words: list[str]) -> list[Reason]:
        """Reads the words as the next parts of a move that is begun, or else as those after the next."""
        prompt = self._prompt
        if not (prompt and prompt.is_window and prompt.chosen):
            return []
        action = next(one for one in self.offered if one.name == prompt.chosen[0].answer)
        parameters, given, ticked = self._asked_for(action), Given(), list[int]()
        for part in prompt.chosen[1:]:
            parameter = parameters[len(given)]
            if not isinstance(parameter.type, Collection):
                given.append([self._figure(self._tag(parameter), part)])
            elif part.answer != DONE:
                ticked.append(self._figure(self._tag(parameter), part))
            else:
                given.append([tuple(sorted(ticked))])
                ticked = []
        pending, *later = parameters[len(given) :]
        tag = self._tag(pending)
        offered = [self._figure(tag, one) for one in prompt.options if one.answer != DONE]
        if prompt.ticking and (named := self._matches(tag, words)) and set(named) <= set(offered):
            return self._ticking(tag, named, ())
        for first, *rest in self._readings([pending, *later], words):
            if ticked:
                whole = ([*ticked, *(one if isinstance(one, tuple) else [int(one)])] for one in first)
                first = [tuple(sorted(set(w) if isinstance(pending.type, SetOf) else w)) for w in whole]
            return self._action(action, [*given, first, *rest])
        for rest in [] if prompt.ticking else self._readings(later, words):
            return self._action(action, [*given, offered, *rest])
        return []

    def _figure(self, tag: int, part: Option) -> int:
        if tag < Tag.TABLES:
            return int(part.answer or 0)
        return self._game.tables[tag - Tag.TABLES].rows.index(part.answer) + 1

    def _readings(self, parameters: Sequence[m.Variable], words: list[str]) -> Iterator[Given]:
        """Ways to share the words among the first parameters, as what each may then be."""
        if not words:
            yield []
        if not words or not parameters:
            return
        if isinstance(kind := parameters[0].type, Collection):
            for members, left in self._selections(kind, words, ()):
                yield from ([[members], *rest] for rest in self._readings(parameters[1:], left))
        for length in range(1, len(words) + 1):
            tag = self._tag(parameters[0])
            found = self._matches(tag, words[:length])
            # In "Ogre in Olom", the place is the piece's own if such pieces stand anywhere.
            is_placed = any(word in _PLACING for word in words[length : length + 1])
            if found and not (is_placed and all(self.knowledge.place(tag, row) for row in found)):
                yield from ([found, *rest] for rest in self._readings(parameters[1:], words[length:]))
        if words[0] in _FILLERS + _PLACING:
            yield from self._readings(parameters, words[1:])
        elif self._tag(parameters[0]) == Tag.TABLES:
            yield from ([[self._side], *rest] for rest in self._readings(parameters[1:], words))

    def _selections(
        self, kind: Collection, words: list[str], named: tuple[int, ...]
    ) -> Iterator[tuple[tuple[int, ...], list[str]]]:
        """Two or more things that the first words name, the most first, with the words that are left."""
        after = words[bool(named) and words[:1] == ["and"] :]
        for length in range(len(after), 0, -1):
            if found := self._matches(self._decoded.tag(kind), after[:length]):
                member = next((one for one in found if one not in named), found[0])
                yield from self._selections(kind, after[length:], (*named, member))
                break
        if len(named) > 1:
            yield tuple(sorted(set(named) if isinstance(kind, SetOf) else named)), words

    def _matches(self, tag: int, words: list[str]) -> list[int]:
        if tag < Tag.TABLES:
            said = " ".join(words)
            if tag == Tag.TRUTH:
                return [int(said == "yes")] if said in ("yes", "no") else []
            return [int(said)] if re.fullmatch("-?[0-9]{1,9}", said) else []
        table, exact, loose = self._game.tables[tag - Tag.TABLES], [], []
        for row in self.knowledge.rows(tag - Tag.TABLES):
            label, own = _words(self.knowledge.name(tag, row)), _words(table.rows[row - 1])
            place = _words(self.knowledge.place(tag, row) or "")
            if words in (label, own):
                exact.append(row)
            elif words[0] in label and set(words) <= {*label, *place, *(_PLACING if place else ())}:
                loose += [row] if words[-1] not in _PLACING and not words[0].isdigit() else []
        return exact or loose

    def _topics(self) -> list[Reason]:
        ruled = sorted(
            {v.name for v in self._values if any(c.rule for c in self._decoded.definition(v).clauses)}
        )
        moves = [action.name for action in self.offered]
        found = [Reason("Ask 'why FIGURE THINGS', 'why not MOVE THINGS', 'why not pass' or 'why THING'.")]
        found += [Reason(f"Figures that rules change: {', '.join(ruled)}.")] if ruled else []
        return found + ([Reason(f"Moves of this phase: {', '.join(moves)}.")] if moves else self._options())

    def _options(self) -> list[Reason]:
        if self._choice is None or self._window:
            return []
        line = self._game.place(self._choice.place)[0].excerpt.strip()
        return [Reason(f"Your options come from `{line}`")]

    def _lost(self, words: list[str], named: list[m.Routine]) -> list[Reason]:
        if named:
            return [Reason(f"I cannot find those in this game. {self._usage(named[0])}")]
        for stored in self._game.fields:
            if _words(stored.name.rpartition(".")[2]) == words[:1]:
                return [Reason(f"'{words[0]}' is kept, not worked out: the log tells how it changed.")]
        names = [one.name for one in (*self._values, *self._actions)]
        hint = suggest(words[0], names, "A bare 'why' lists some.")
        return [Reason(f"There is no figure, move or thing '{' '.join(words)}'. {hint}"), *self._options()]

    def _usage(self, routine: m.Routine) -> str:
        wanted = " ".join(parameter.name.upper() for parameter in self._asked_for(routine))
        return f"Ask: why {routine.name} {wanted}".rstrip()

    # The answers

    def _things(self, words: list[str]) -> list[Reason]:
        found = []
        for table in range(len(self._game.tables)):
            tag, figures = Tag.TABLES + table, []
            rows = self._matches(tag, words)[:_MOST_CASES]
            kind = self._decoded.type(tag)
            facts = [
                tuple(map(Reason, (*self.knowledge.facts(table, row), *self._noted(kind, row))))
                for row in rows
            ]
            found += _merged(
                [
                    (Reason(self.knowledge.name(tag, row), known), self.knowledge.place(tag, row))
                    for row, known in zip(rows, facts, strict=True)
                ]
            )
            for value in self._values if rows else []:
                figures += [value.name] if list(map(self._tag, value.parameters)) == [tag] else []
            found += [Reason(f"Its figures: {', '.join(sorted(figures))}.")] if figures else []
        return found

    def _figures(self, value: m.Routine, given: Given) -> list[Reason]:
        parameters = value.parameters
        given = given + [[self._side] for p in parameters[len(given) :] if self._tag(p) == Tag.TABLES]
        if len(given) < len(parameters):
            return [Reason(self._usage(value))]
        told = []
        for case in islice(product(*given), _MOST_CASES):
            arguments = _fitted(parameters, case)
            try:
                reason = self._reasons.figure(value, arguments)
            except (Hidden, *FAILURES) as problem:
                said = _SECRET if isinstance(problem, Hidden) else _UNWORKABLE
                reason = Reason(f"{self._reasons.call(value, arguments)}: {said}")
            told.append((reason, self._place(parameters, case)))
        return _merged(told)

    def _place(self, parameters: Sequence[m.Variable], case: tuple[m.Constant, ...]) -> str | None:
        first = case[0] if case else None
        return self.knowledge.place(self._tag(parameters[0]), first) if isinstance(first, int) else None

    def _not_offered(self, words: list[str]) -> list[Reason]:
        """For a `choose`."""
        if self._choice is None or self._window:
            return []
        name, tag, line = (
            self._choice.name,
            self._choice.options,
            self._game.place(self._choice.place)[0].line,
        )
        alike = [
            c
            for c in self._decoded.written["choices"]
            if (c["name"], c["line"], c["holds"]) == (name, line, tag)
        ]
        endings = (self._matches(tag, words[start:]) for start in range(len(words)))
        told: list[tuple[Reason, str | None]] = []
        kind, chooser = self._decoded.type(tag), m.Variable("", self._decoded.type(Tag.TABLES))
        for option in next(filter(None, endings), [])[:_MOST_CASES]:
            shown, because = self._reasons.shown(kind, option), self._options()
            if option not in self._open_options and len(alike) == 1:
                with suppress(Hidden, *FAILURES):
                    options = Reader(self._decoded, [chooser]).expression(alike[0]["options"])
                    because = self._reasons.absence(kind, option, options, {chooser: self._side}) or because
            if option in self._open_options and self._prompt and self._prompt.ticking:
                told += product(self._ticking(tag, [option], tuple(because)), [None])
                continue
            reason = Reason(f"{shown}: nothing forbids it")
            reason = reason if option in self._open_options else Reason(f"{shown}: ruled out", tuple(because))
            told.append((reason, self.knowledge.place(tag, option)))
        return _merged(told)

    def _ticking(self, tag: int, members: list[int], source: tuple[Reason, ...]) -> list[Reason]:
        """Whether each may be added to those that are ticked."""
        assert self._prompt and self._prompt.ticking
        offered = [self._figure(tag, one) for one in self._prompt.options if one.answer not in (DONE, PASS)]
        beside = " beside those ticked" * bool(self._prompt.ticking.ticked)
        told = []
        for member in members:
            shown = self.knowledge.name(tag, member)
            reason = Reason(f"{shown}: ruled out", (Reason(f"no legal selection has it{beside}"), *source))
            reason = Reason(f"{shown}: nothing forbids it") if member in offered else reason
            told.append((reason, self.knowledge.place(tag, member)))
        return _merged(told)

    def _passing(self) -> list[Reason]:
        windows = next(table for table in self._game.tables if table.name == "Window")
        value = self._decoded.values[self._decoded.written["may pass"]]
        found = self._figures(value, [[self._side], [windows.rows.index(self._window) + 1]])
        if self._may_pass:
            return [Reason("pass: nothing forbids it")]
        is_banned = any(reason.because for reason in found)
        return [
            Reason("pass: ruled out", tuple(found if is_banned else [Reason("here one move must be made")]))
        ]

    def _action(self, action: m.Routine, given: Given) -> list[Reason]:
        name, parameters = action.name.replace("_", " "), self._asked_for(action)
        if action not in self.offered:
            during = listing([w.name.replace("_", " ") for w in self._actions[action].windows], "or")
            return [Reason(f"You can {name} only during {during}, when it is your turn.")]
        told = []
        for case in islice(product(*given), _MOST_CASES):
            parts = [self._reasons.shown(p.type, one) for p, one in zip(parameters, case, strict=False)]
            move = " ".join([name, ", ".join(parts)]).strip()
            try:
                against = self.obstacles(action, _fitted(parameters, case))
                reason = Reason(f"{move}: {'ruled out' if against else 'nothing forbids it'}", tuple(against))
            except Hidden:
                reason = self._despite_secrets(move, action, case)
            except FAILURES:
                reason = Reason(f"{move}: {_UNWORKABLE}")
            told.append((reason, self._place(parameters, case)))
        return _merged(told)

    def _despite_secrets(self, move: str, action: m.Routine, case: tuple[m.Constant, ...]) -> Reason:
        """The seat's options tell it whether the move is legal, and some of the figures are its own."""
        number = next(n for n, one in enumerate(self._game.actions, 1) if one.name == action.name)
        if not all(self._chosen(action)) or any(isinstance(p.type, Collection) for p in action.parameters):
            return Reason(f"{move}: {_SECRET}")
        is_offered = number in self._open_options
        with self._machine.restoring():
            for place, part in enumerate(case):
                if is_offered := is_offered and part in picks.listed(self._machine, number, place):
                    self._machine[Slot.ARGUMENTS + 8 * place] = int(str(part))
        if is_offered:
            return Reason(f"{move}: nothing forbids it")
        bound, because = Bound(zip(action.parameters, case, strict=False)), []
        for test in self._actions[action].requirements:
            try:
                if m.needs(action, test) <= len(bound) and not self._evaluator.value(test, bound):
                    return Reason(f"{move}: ruled out", (self._unmet(test, bound),))
            except Hidden:
                figures = self._reasons.known_figures(test, bound)
                because += [Reason(f"it requires `{test.span.text}`", tuple(figures))] * bool(figures)
            except FAILURES:
                continue
        because += [Reason(f"you have {self._budget()}")] if self._budget() else []
        rest = "the other figures that bear on it are not known to you" if because else _SECRET
        return Reason(f"{move}: ruled out", (*because, Reason(rest)))

    def _budgets(self) -> Iterator[tuple[str, m.Expr, int]]:
        """What there is to spend in this window or choice: its unit, its formula and how much."""
        for hint in self._decoded.hints if self._choice else []:
            if self._choice and hint.on == self._choice.name and hint.key in ("budget", "purse"):
                with suppress(Hidden, *FAILURES):
                    match self._evaluator.run(hint.body, {}):
                        case Run(exit=m.Return(value=m.Expr() as formula), result=int(held)):
                            yield inflected(hint.unit, held != 1), formula, held

    def _budget(self) -> str:
        return listing([f"{held} {unit}" for unit, _, held in self._budgets()])

    def _spending(self, words: list[str]) -> list[Reason]:
        return [
            Reason(f"you have {held} {unit}", tuple(self._reasons.workings(formula, {})))
            for unit, formula, held in self._budgets()
            if words in (["budget"], _words(unit))
        ]

    def _unmet(self, test: m.Expr, bound: Bound) -> Reason:
        return Reason(f"it requires `{test.span.text}`", tuple(self._reasons.condition(test, bound, 1)))

    def obstacles(
        self, action: m.Routine, given: Sequence[m.Constant], known: tuple[m.Constant, ...] = ()
    ) -> list[Reason]:
        """What rules out every move that starts with `given`; nothing if one is legal."""
        place, of, bound = len(known), self._evaluator, Bound(zip(action.parameters, known, strict=False))
        if against := self._tests(action, bound):
            return against
        if place == len(action.parameters):
            return []
        parameter, domain = action.parameters[place], self._actions[action].domains[place]
        if not self._chosen(action)[place]:
            return self.obstacles(action, given, (*known, of.figure(domain, bound)))
        if given:
            wanted = given[0] if isinstance(given[0], tuple) else (int(given[0]),)
            for member, copies in Counter(wanted).items():
                if not of.contains(domain, member, bound):
                    absent = self._reasons.absence(parameter.type, member, domain, bound)
                    return absent or [Reason(f"it is not among the options for '{parameter.name}'")]
                if copies > 1 and copies > [*of.members(domain, bound)].count(member):
                    return [
                        Reason(
                            f"there are fewer than {copies} of {self._reasons.shown(parameter.type, member)}"
                        )
                    ]
            return self.obstacles(action, given[1:], (*known, given[0]))
        tried, members = [], of.members(domain, bound)
        for option in _subsets(sorted(members)) if isinstance(parameter.type, Collection) else members:
            if not (against := self.obstacles(action, [], (*known, option))):
                return []
            tried.append(Reason(f"with {self._reasons.shown(parameter.type, option)}:", tuple(against)))
        if not tried:
            advice = f"name one to hear why not. {self._usage(action)}"
            return [Reason(f"there is no option for '{parameter.name}': {advice}")]
        if len({reason.because for reason in tried}) == 1:
            return list(tried[0].because)
        more = len(tried) - _MOST_TOLD
        return tried[:_MOST_TOLD] + [Reason(f"and so with {more} more")] * (more > 0)

    def _tests(self, action: m.Routine, bound: Bound) -> list[Reason]:
        """The first `require` or `forbid` against it, of those that the latest parameter lets be tested."""
        for test in self._actions[action].requirements:
            if m.needs(action, test) == len(bound) and not self._evaluator.value(test, bound):
                return [self._unmet(test, bound)]
        for ban in self._evaluator.order(action).bans:
            if m.needs(action, ban.holds) == len(bound) and self._evaluator.value(ban.holds, bound):
                return [self._reasons.ban(ban.clause, bound)]
        return []


def _fitted(parameters: Sequence[m.Variable], case: Sequence[m.Constant]) -> list[m.Constant]:
    """One thing stands for a set of one."""
    return [
        (one,) if isinstance(parameter.type, Collection) and isinstance(one, int) else one
        for parameter, one in zip(parameters, case, strict=False)
    ]


def _subsets(members: list[int]) -> Iterator[m.Constant]:
    """From both ends, the largest first. It gives up where there are too many."""
    sizes = sorted(range(len(members) + 1), key=lambda size: (min(size, len(members) - size), -size))
    for tried, subset in enumerate(chain.from_iterable(_of_size(members, size) for size in sizes)):
        if tried == _MOST_SELECTIONS:
            raise OverflowError
        yield subset


def _of_size(members: list[int], size: int) -> Iterator[tuple[int, ...]]:
    """Each selection once, however many copies of a member there are. The members are sorted."""
    if not size:
        yield ()
        return
    for place in range(len(members) - size + 1):
        if not place or members[place] != members[place - 1]:
            yield from ((members[place], *rest) for rest in _of_size(members[place + 1 :], size - 1))


def _merged(told: list[tuple[Reason, str | None]]) -> list[Reason]:
    """Pieces that have the same answer share it."""
    places: dict[Reason, dict[str, None]] = {}
    for reason, place in told:
        places.setdefault(reason, {}).update({place: None} if place else {})
    found = [
        Reason(f"{reason.text} (in {listing(list(at))})" if at else reason.text, reason.because)
        for reason, at in places.items()
    ]
    more = len(found) - _MOST_TOLD
    return found[:_MOST_TOLD] + [Reason(f"{more} more fit those words. Say which, or where.")] * (more > 0)
