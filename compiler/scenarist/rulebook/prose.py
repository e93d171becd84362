"""Puts a game's endings and spells into plain words, for its sheet and for `rules`."""

import re
from collections import Counter
from collections.abc import Iterable

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.endings import Exit, exits
from scenarist.language.make import in_words
from scenarist.language.program import Program
from scenarist.language.types import TEXT, TRUTH, Number, Table, table_of
from scenarist.support.diagnostics import listing

_SIGNS = {
    **{"==": "is", "!=": "is not", "<": "is less than", "<=": "is at most"},
    **{">": "is more than", ">=": "is at least", "+": "plus", "-": "minus", "*": "times", "/": "divided by"},
}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_VERBS = ("is", "has", "can", "may", "must")
_PREPOSITIONS = (" of", " in", " at", " after", " before", " to")
_WAYS = ("from", "via", "into", "onto")
_GRADES = {"decisively": "Decisive win", "marginally": "Marginal win", None: "Win"}
_LONGEST_SPELLED_OUT = 6
_MOST_NAMED = 8


class Prose:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._titles = {stored.table: stored.cells for stored in program.fields if stored.name == "title"}
        self._names: dict[m.Variable, str] = {}
        self._phrases = dict(program.phrases)
        self._actor = "the side that acts"

    def victory(self) -> list[dict[str, str]]:
        """In the order in which they are written."""
        files = list(dict.fromkeys(span.file for span, _ in self._program.labels))
        found = sorted(
            exits(self._program.routines, self._program.definition),
            key=lambda one: (files.index(one.span.file) if one.span.file in files else 0, one.span.start),
        )
        lines = Counter(one.clause for one in found)
        return [*(self._ending(one, is_alone=lines[one.clause] == 1) for one in found), *self._scores()]

    def _scores(self) -> list[dict[str, str]]:
        scoring = self._program.scoring
        if scoring is None or (figure := self._program.formula(scoring)) is None:
            return []
        self._names |= dict(zip(scoring.parameters, ("that side", "the winners"), strict=True))
        result = f"Each side scores {self.words(figure)}"
        return [{"moment": "At any ending", "condition": "", "result": result, "label": ""}]

    def spells(self) -> dict[str, dict[str, str]]:
        """What each spell's keys say."""
        found: dict[str, dict[str, str]] = {}
        for routine in self._program.routines:
            for clause in self._program.clauses(routine) if routine.name.startswith("spell_") else []:
                if clause.kind == "=" and clause.value is not None:
                    key = routine.name.removeprefix("spell_")
                    found.setdefault(clause.rule, {})[key] = self.words(clause.value)
        return found

    def title(self, part: m.Expr, names: dict[m.Variable, str]) -> str:
        """Its words, to head a list with."""
        self._names |= names
        return self.words(part).removeprefix("the ")

    def definition(self, routine: m.Routine, formula: m.Expr) -> str:
        nouns = {parameter: _noun(parameter) for parameter in routine.parameters}
        self._names |= {parameter: f"that {noun}" for parameter, noun in nouns.items()}
        return f"for {listing([*map(_one, nouns.values())])}, " * bool(nouns) + self.words(formula)

    def deed(self, action: m.Action, steps: Iterable[m.Assign]) -> str:
        """An action that only sets fields."""
        self._actor, said = "that side", []
        among = "".join(f", choosing from {self.words(domain)}" for domain in action.domains)
        for step in steps:
            is_set = step.operator == "="
            said.append(
                f"make {self.words(step.target)} {self.words(step.value)}" if is_set else self.adding(step)
            )
        name, needs = in_words(action.routine.name), self._all(action.requirements)
        return f"{name[:1].upper()}{name[1:]}{among}{', if ' * bool(needs)}{needs}: {'; '.join(said)}."

    def adding(self, step: m.Assign) -> str:
        target, value = self.words(step.target), self.words(step.value)
        return f"add {value} to {target}" if step.operator == "+" else f"take {value} from {target}"

    def choosing(self, asked: m.Ask) -> str | None:
        """Its own `saying`, with any row in place of the one that is chosen: "buy a card"."""
        table, said = table_of(asked.variable.type), ""
        if table is None or isinstance(asked.options, m.Several) or not isinstance(asked.saying, m.Builtin):
            return None
        for part in asked.saying.arguments:
            if isinstance(part, m.Const) and part.type == TEXT:
                said += str(part.value)
            elif isinstance(part, m.Local) and part.variable is asked.variable:
                said = re.sub(r"(?<![^ ])(the|an?) $", "", said) + _one(table.name.lower())
            else:
                return None
        return said

    def _ending(self, one: Exit, is_alone: bool) -> dict[str, str]:
        how, clause, guards = one.ending, one.clause, list(one.guards)
        moment = self._moment(one)
        if measure := one.measure:
            self._names[measure.variable] = self.words(measure.value)
        # A condition that several lines share is said once, above them.
        if clause is not None and not is_alone and (gate := self._all([guards.pop(0)])):
            moment += f", if {gate}"
        result = {"draw": "Draw", "loss": "Nobody wins"}.get(how.outcome)
        if result is None and one.winners is not None:
            result = f"{_GRADES[how.grade]} for {self.words(one.winners)}"
        return {"moment": moment, "condition": self._all(guards), "result": result or "", "label": how.label}

    def _moment(self, one: Exit) -> str:
        routine, clause = one.routine, one.clause
        self._actor = "that side" if routine.kind == "action" else "the side that acts"
        if routine is self._program.settle:
            return "At any time"
        if routine.kind == "action" and routine not in self._program.phrases:
            return f"When a side chooses to {in_words(routine.name)}"
        is_sure = all(isinstance(guard, m.Const) for guard in one.guards)
        if routine is self._program.play and clause is None and is_sure:
            return "When play has run its course"
        if clause is None or routine not in self._program.phrases:
            word = "During" if clause is None else "Before" if clause.kind == "before" else "After"
            return f"{word} {in_words(routine.name)}"
        nouns = {parameter: _noun(parameter) for parameter in routine.parameters}
        said = self._phrase(routine, [_one(noun) for noun in nouns.values()])
        named = m.mentions(self._program.phrases[routine])
        self._names |= {parameter: f"that {noun}" for parameter, noun in nouns.items() if parameter in named}
        return f"{'Just before' if clause.kind == 'before' else 'When'} {said}"

    def _phrase(self, routine: m.Routine, arguments: list[str]) -> str:
        """The author's own words for it. A phrase that names its own value gets the plain name."""
        text, outer = self._phrases.pop(routine), self._names
        self._names = outer | dict(zip(routine.parameters, arguments, strict=False))
        parts = text.arguments if isinstance(text, m.Builtin) else [text]
        said = "".join(
            str(p.value) if isinstance(p, m.Const) and p.type == TEXT else self.words(p) for p in parts
        )
        self._phrases[routine], self._names = text, outer
        return said

    def _all(self, tests: Iterable[m.Expr]) -> str:
        parts = [part for test in tests for part in m.conjuncts(test) if not isinstance(part, m.Const)]
        return " and ".join(self._inside(part, "or") if parts[1:] else self.words(part) for part in parts)

    def _inside(self, part: m.Expr, *looser: str) -> str:
        is_loose = isinstance(part, m.Binary) and part.operator in looser
        return f"({self.words(part)})" if is_loose else self.words(part)

    def words(self, part: m.Expr, holds: bool = True) -> str:
        """Without `holds`, a condition is denied. What has no wording is quoted as it is written."""
        match part:
            case m.Convert(value=inner) | m.Builtin(op=ops.SINGLE | ops.CAST, arguments=[inner]):
                return self.words(inner, holds)
            case m.Builtin(op=ops.NOT):
                return self.words(part.arguments[0], not holds)
            case m.Binary(operator="and" | "or"):
                joiner = "and" if (part.operator == "and") == holds else "or"
                other = "or" if part.operator == "and" else "and"
                sides = [
                    f"({self.words(side, holds)})"
                    if isinstance(side, m.Binary) and side.operator == other
                    else self.words(side, holds)
                    for side in (part.left, part.right)
                ]
                return f" {joiner} ".join(sides)
            case m.Call() if part.routine in self._phrases:
                said = self._phrase(part.routine, [self.words(one) for one in part.arguments])
                return said if holds else _denied(said)
            case m.Binary(operator="==" | "!=", left=m.Read() | m.Call() as subject) if _is_none(part.right):
                name, about = _named(subject)
                said = _one(name) if (part.operator == "!=") == holds else f"no {name}"
                return (
                    f"{listing([self.words(one) for one in about])} has {said}"
                    if about
                    else f"there is {said}"
                )
            case m.Binary() if part.operator in _SIGNS:
                sign = part.operator if holds else _OPPOSITES[part.operator]
                left = self._inside(part.left, *("+-" if sign in "*/" else ()))
                if sign in "+-*/" and isinstance(part.left, m.Builtin) and part.left.op is ops.SUM:
                    left = f"({left})"
                right = self._inside(part.right, *("+-" if sign in "*/-" else ()))
                is_plural = isinstance(part.left, m.Read | m.Call) and isinstance(part.left.type, Number)
                is_plural = is_plural and re.search(r"[^su]s$", left.partition(" of ")[0]) is not None
                return f"{left} {re.sub('^is', 'are', _SIGNS[sign]) if is_plural else _SIGNS[sign]} {right}"
            case m.Builtin(op=ops.IN):
                member, things = part.arguments
                them = self.words(things)
                if re.fullmatch(r"-?\d+(, -?\d+)* and -?\d+", them):
                    them = them.replace("and", "or")
                elif not self._is_span(things):
                    them = f"among {them}"
                return f"{self.words(member)} is {'' if holds else 'not '}{them}"
            case m.Conditional() if part.type != TRUTH:
                then, otherwise = self.words(part.then), self.words(part.otherwise)
                return f"({then} if {self.words(part.condition)}, or else {otherwise})"
            case m.Supposing():
                steps = dict.fromkeys(" ".join(step.span.text.split()) for step in part.steps)
                return f"({self.words(part.value, holds)}, supposing {listing(list(steps))})"
            case m.Builtin(op=ops.ANY):
                return self._any(part.arguments[0], holds)
            case m.Call(arguments=[]) if (
                body := _short_condition(self._program.definition(part.routine))
            ) is not None:
                return self.words(body, holds)
            case m.Call() | m.Read() if part.type == TRUTH:
                return self._claim(part, holds)
        return self._thing(part) if holds else f"not {self._thing(part)}"

    def _claim(self, part: m.Call | m.Read, holds: bool) -> str:
        name, about = _named(part)
        first, _, rest = name.partition(" ")
        is_verb = first.endswith("s") and not first.endswith("ss") and first not in _VERBS
        sides = [table_of(one.type) is self._program.tables["Side"] for one in about]
        # Only a side is sure to be the one who does it.
        if is_verb and sides == [True, False] and (not rest or name.endswith(_PREPOSITIONS)):
            said = f"{self.words(about[0])} {name} {self.words(about[1])}"
            return said if holds else f"it is not so that {said}"
        if len(about) != 1:
            said = f"{name} ({', '.join(map(self.words, about))})" if about else name
            return said if holds else f"not {said}"
        subject, denial = self.words(about[0]), "" if holds else " not"
        if first in _VERBS:
            return f"{subject} {first}{denial} {rest}".replace(" can not", " cannot").rstrip()
        if " is " in name:
            return f"{subject}'s {name.replace(' is ', f' is{denial} ', 1)}"
        if is_verb:
            return f"{subject} {name}" if holds else f"it is not so that {subject} {name}"
        return f"{subject} is{denial} {name}"

    def _any(self, things: m.Expr, holds: bool) -> str:
        if not isinstance(things, m.Query) or things.where is None or things.each is not None:
            return f"there are {'some' if holds else 'no'} {self.words(things).removeprefix('the ')}"
        query, test = things, things.where
        is_every = False
        if isinstance(things.source, m.Query) and things.source.each is not None:
            # `any` or `all` of a condition for each of some things.
            query, test, is_every = things.source, things.source.each, not isinstance(things.where, m.Local)
        among = self._among(query.variable, query.source, query.where if query is not things else None)
        if is_every:
            return f"for {'some' if holds else 'every'} {among}, {self.words(test, not holds)}"
        claim, subject = self.words(test), f"{self._names[query.variable]} "
        if claim.startswith(subject) and subject not in claim[1:] and " where " not in among:
            return f"{'some' if holds else 'no'} {among} {claim.removeprefix(subject)}"
        return f"for {'some' if holds else 'no'} {among}, {claim}"

    def _among(self, variable: m.Variable, source: m.Expr, where: m.Expr | None = None) -> str:
        name = in_words(variable.name)
        if isinstance(source, m.Everything):
            name = "other " * (name == "other") + source.table.name.lower()
        elif len(name) <= 2 and (table := table_of(variable.type)):
            name = table.name.lower()
        self._names[variable] = f"that {name}"
        said = name if isinstance(source, m.Everything) else f"{name} of {self.words(source)}"
        return f"{said} where {self.words(where)}" if where else said

    def _thing(self, part: m.Expr) -> str:
        match part:
            case m.Const():
                return self._constant(part)
            case m.Local():
                return self._names.get(part.variable, f"the {_noun(part.variable)}")
            case m.Read() if part.field is self._program.actor:
                return self._actor
            case m.Everything():
                return f"the {part.table.name.lower()}s"
            case m.Read() | m.Call():
                name, about = _named(part)
                if about and all(isinstance(one.type, Number) for one in about):
                    figures = listing([self.words(one) for one in about])
                    if name.startswith("with "):
                        is_all = figures == f"the number of {name[5:]}"
                        return f"those with {'all the' if is_all else figures} {name[5:]}"
                    return f"the {name} ({figures})"
                if (
                    len(about) == 1
                    and isinstance(about[0], m.Local | m.Const)
                    and not name.endswith(_PREPOSITIONS)
                ):
                    owner = self.words(about[0])
                    return f"the {name} of {owner}" if owner.endswith("s") else f"{owner}'s {name}"
                joiner = "" if name.endswith(_PREPOSITIONS) else " of"
                return (
                    f"the {name}{joiner} {listing([self.words(one) for one in about])}"
                    if about
                    else f"the {name}"
                )
            case m.Query(each=None):
                return f"each {self._among(part.variable, part.source, part.where)}"
            case m.Ranked(sort=False) | m.Builtin(op=ops.ONLY | ops.FIRST):
                return self._best(part)
            case m.Builtin(op=ops.RANGE):
                return " to ".join(map(self.words, part.arguments))
            case m.Builtin(op=ops.SUM, arguments=[m.Query(each=m.Expr() as each) as summed]):
                among = self._among(summed.variable, summed.source, summed.where)
                return f"the total (for every {among}) of {self.words(each)}"
            case m.Builtin(op=ops.COUNT):
                things = part.arguments[0]
                if isinstance(things, m.Query) and things.each is None:
                    return f"the count of each {self._among(things.variable, things.source, things.where)}"
                return f"the number of {self.words(things).removeprefix('the ')}"
            case m.Builtin(op=ops.TAKE):
                return f"the top of {self.words(part.arguments[0])}"
            case m.Binary(operator="min" | "max"):
                end = "least" if part.operator == "min" else "greatest"
                return f"the {end} of ({'; '.join(map(self.words, _operands(part, part.operator)))})"
            case m.Builtin(op=ops.OCCURRENCES):
                return "the number of times that this position has been recorded"
            case m.Builtin(op=ops.JOIN | ops.LIST):
                return listing([self.words(one) for one in part.arguments])
            case m.Builtin(op=ops.WITHOUT):
                return " but ".join(map(self.words, part.arguments))
        return " ".join(part.span.text.split())

    def _best(self, part: m.Expr) -> str:
        things = part.arguments[0] if isinstance(part, m.Builtin) else part
        is_only = isinstance(part, m.Builtin) and part.op is ops.ONLY
        article = "each" if things is part else "the one" if is_only else "the first"
        if isinstance(things, m.Query) and things.each is None:
            return f"{article} {self._among(things.variable, things.source, things.where)}"
        if not isinstance(things, m.Ranked) or things.sort:
            return f"{article.replace('one', 'only one')} of {self.words(things)}"
        source, where = things.source, None
        if isinstance(source, m.Query) and source.variable is things.variable:
            where = source.where
            source = source.source
        among = self._among(things.variable, source, where)
        return f"{article} {among} with {', then '.join(self._rank(rank) for rank in things.ranks)}"

    def _rank(self, rank: m.Expr) -> str:
        if rank.type == TRUTH:
            return f"({self.words(rank)})"
        end = "highest"
        match rank:
            case m.Binary(operator="-", left=m.Const(value=0)):
                end, rank = "lowest", rank.right
        match rank:
            case m.Call(arguments=[m.Local()]) | m.Read(indices=[m.Local()]):
                return f"the {end} {_named(rank)[0].removesuffix(' of')}"
        return f"the {end} {self.words(rank).removeprefix('the ')}"

    @staticmethod
    def _is_span(things: m.Expr) -> bool:
        return isinstance(things, m.Const | m.Builtin) and ".." in things.span.text

    def _constant(self, part: m.Const) -> str:
        held, table = part.value, table_of(part.type)
        members = held if isinstance(held, tuple) else (held,)
        if table is None and self._is_span(part) and members:
            return f"{members[0]} to {members[-1]}"
        if len(members) > _MOST_NAMED:
            return in_words(" ".join(part.span.text.split()))
        if part.type == TRUTH:
            return "yes" if held else "no"
        if not held and not isinstance(part.type, Number):
            return "none"
        if table is None:
            return listing(list(map(str, members)))
        return listing([self._title(table, row) for row in members if isinstance(row, int)])

    def _title(self, table: Table, row: int) -> str:
        name = table.rows[row - 1]
        plain = in_words(
            name if table.kind == "grid" or table.name == "Window" else name[0].upper() + name[1:]
        )
        return str(self._titles.get(table, {}).get((row,)) or table.titles.get(row, plain))


def _operands(part: m.Expr, operator: str) -> list[m.Expr]:
    if isinstance(part, m.Binary) and part.operator == operator:
        return [*_operands(part.left, operator), *_operands(part.right, operator)]
    return [part]


def _noun(parameter: m.Variable) -> str:
    table = table_of(parameter.type)
    return (
        table.name.lower()
        if table and (len(parameter.name) <= 2 or parameter.name in _WAYS)
        else in_words(parameter.name)
    )


def _one(noun: str) -> str:
    return f"an {noun}" if re.match("[aeio]|u(?!ni|s)", noun) else f"a {noun}"


def _denied(claim: str) -> str:
    """Only a claim with one verb can safely take a 'not' inside."""
    if claim.count(" is ") == 1 and not re.search(r"\b(and|or|no|not|every|all|some|has)\b", claim):
        return claim.replace(" is ", " is not ")
    return f"it is not so that {claim}"


def _is_none(part: m.Expr) -> bool:
    return part.span.text == "none"


def _named(part: m.Call | m.Read) -> tuple[str, tuple[m.Expr, ...]]:
    if isinstance(part, m.Call):
        return in_words(part.routine.name).removeprefix("the "), part.arguments
    name = in_words(part.field.name).removeprefix("the ")
    return "place" if name in ("at", "in", "on") else name, part.indices


def _short_condition(value: m.Definition) -> m.Expr | None:
    """A brief test, such as one for the last turn, says more than its name does."""
    match value.body:
        case [m.Return(value=m.Binary(type=kind) as body)] if kind == TRUTH and not value.clauses:
            parts = list(m.walk(body))
            if len(parts) <= _LONGEST_SPELLED_OUT and not any(isinstance(part, m.Call) for part in parts):
                return body
    return None
