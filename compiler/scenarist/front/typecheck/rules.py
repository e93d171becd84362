"""Checks rules and victory conditions, and attaches their clauses to what they name."""

import re
from dataclasses import replace
from typing import cast

from scenarist.front.link.claims import RULE
from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Node
from scenarist.front.typecheck import choices, expressions, names, queries, statements, strategies
from scenarist.front.typecheck.coercion import coerce, mismatch
from scenarist.front.typecheck.scope import OpenClause, Scope
from scenarist.front.typecheck.symbols import Symbols
from scenarist.language import make, ops
from scenarist.language import tree as m
from scenarist.language.types import NOTHING, NUMBER, TRUTH, Collection, Number, Ref, widened
from scenarist.support.diagnostics import ScenarioError, error, listing

_STEPS = ("procedure", "action")


class Rules:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self.decides: list[m.Decide] = []

    def rule(self, rule: s.Declaration) -> None:
        for clause in rule.clauses:
            with self._symbols.report.recovering():
                match clause:
                    case s.Whenever():
                        self._whenever(rule, clause)
                    case s.Tactic():
                        self._decide(rule, clause)
                    case s.Hook() | s.Modify() | s.Ban():
                        self._attach(rule, clause)

    def _target(self, clause: s.Clause, kinds: tuple[str, ...]) -> m.Routine:
        symbols, name = self._symbols, clause.on
        assert name is not None
        groups = (symbols.figures, symbols.callables)
        if clause.names or kinds != ("value",):
            groups = (symbols.callables, symbols.figures)
        named = [group[name] for group in groups if name in group]
        named.sort(key=lambda lazy: not symbols.linked.names.sees(name, lazy.name.span))
        found = [lazy.get() for lazy in named]
        if clause.key and not found:
            hint = f"A game gives it one by declaring '{name}'."
            raise symbols.unknown(name, f"This game has no use for '{clause.key}'.", [], hint)
        if not found:
            known = [*symbols.callables, *symbols.figures]
            hint = "A constant is changed with 'set'." if name in symbols.constants else "Check the spelling."
            if name in symbols.windows:
                hint = "That is a window. Name one of its actions, or the procedure that offers it."
            elif any(name in fields for fields in symbols.fields.values()):
                hint = "That is a field or a variable. Change it with a step, under 'after NAME:'."
            raise symbols.unknown(name, f"There is no {listing(kinds, 'or')} '{name}'.", known, hint)
        for routine in found:
            if routine.kind in kinds:
                is_figure = routine.kind == "value" and not routine.parameters
                symbols.watcher.found(name, "thing" if is_figure else "call")
                return routine
        hint = "A value takes 'modify'; a procedure or action takes 'before', 'after' and 'instead of'."
        raise error("misplaced", name.span, f"'{name}' is no {listing(kinds, 'or')}.", hint)

    def _scope(self, clause: s.Clause, routine: m.Routine) -> Scope:
        scope, parameters = Scope(self._symbols, routine=routine), routine.parameters
        given = clause.names
        if clause.key:
            scope.names = {parameter.name: parameter for parameter in parameters}
        if len(given) > len(parameters):
            has = (
                f"Its parameters are {listing([p.name for p in parameters])}."
                if parameters
                else "It has none."
            )
            raise error("call", given[len(parameters)].span, f"'{routine.name}' has no more parameters.", has)
        for name, parameter in zip(given, parameters, strict=False):
            rows = names.rows_called(self._symbols, name)
            if isinstance(parameter.type, Ref) and parameter.type.table in rows:
                hint = f"To test for it, write {parameter.name} here and add: when {parameter.name} == {name}"
                raise error(
                    "misplaced", name.span, f"'{name}' would only be a name for any {parameter.name}.", hint
                )
            if name != parameter.name and any(
                name == p.name and p.type != parameter.type for p in parameters
            ):
                order = ", ".join(p.name for p in parameters)
                message = f"In this place, '{name}' would be {parameter.type}."
                raise error("call", name.span, message, f"The order is {routine.name}({order}).")
            if name in scope.names:
                raise error("duplicate", name.span, f"Two parameters are called '{name}'.", "Rename one.")
            if name != "_":
                self._symbols.watcher.local(scope, name, parameter)
                scope.names[name] = parameter
        return scope

    def moment(self, declared: s.Clause) -> tuple[m.Routine, Scope]:
        """The procedure or action that `after NAME(...)` names, and a scope with its parameters."""
        routine = self._target(declared, _STEPS)
        return routine, self._scope(declared, routine)

    def phrase(self, declared: s.Phrase) -> tuple[m.Routine, m.Expr]:
        """How a value, procedure or action reads in an ending."""
        routine = self._target(declared, ("value", *_STEPS))
        return routine, expressions.shown(self._scope(declared, routine), declared.as_)

    def _applies(self, scope: Scope, rule: s.Declaration, clause: s.Clause) -> m.Expr:
        """The clause's `when`, with the row that it is about and the switches of a build with mutants."""
        symbols, span = self._symbols, clause.span
        tests = [symbols.switches.keeps(rule.span), symbols.switches.keeps(span)]
        if clause.key:
            assert scope.routine is not None
            if not scope.routine.parameters:
                raise error(
                    "call", span, f"'{scope.routine.name}' takes nothing.", "Give it a first parameter."
                )
            first = make.local(scope.routine.parameters[0], span)
            rows = [expressions.typed(scope, row, first.type, f"'{clause.on}'") for row in clause.subject]
            tests.insert(
                0,
                make.either(make.truth(False, span), *(m.Binary(TRUTH, span, "==", first, r) for r in rows)),
            )
        try:
            return make.both(*tests, expressions.pure_condition(scope, clause.when, span))
        except ScenarioError as problem:
            symbols.report.add(problem)
            return tests[0]

    def _attach(self, rule: s.Declaration, clause: s.Hook | s.Modify | s.Ban) -> None:
        kinds = {"hook": _STEPS, "modify": ("value",)}.get(clause.kind, (*_STEPS, "value"))
        scope = self._scope(clause, routine := self._target(clause, kinds))
        kind = clause.moment if isinstance(clause, s.Hook) else clause.kind
        if isinstance(clause, s.Modify):
            kind = clause.operator + (" up" if clause.rounded == "rounded up" else "")
        applies = self._applies(scope, rule, clause)
        made = m.Clause(cast(m.ClauseKind, str(kind)), str(rule.name or ""), clause.span, applies)
        if isinstance(clause, s.Hook):
            made = self._hook(scope, routine, made, clause.body)
        elif isinstance(clause, s.Modify):
            with scope.pure("A modifier"):
                made = replace(made, value=self._amount(scope, routine, clause))
        elif routine.result not in ((TRUTH,) if routine.kind == "value" else (None,)):
            message = f"'{routine.name}' gives {routine.result}, so it cannot be forbidden."
            raise error("misplaced", clause.on.span, message, "Use 'modify' or 'instead of'.")
        elif clause.despite:
            linked = self._symbols.linked
            made = replace(made, despite=str(linked.names.meant(RULE, clause.despite)))
            if made.despite not in linked.rule_names:
                message = f"There is no rule '{made.despite}'."
                raise self._symbols.unknown(clause.despite, message, linked.rule_names, "Name one.")
        steers = isinstance(rule, s.Rule) and rule.steers
        (self._symbols.beliefs if steers else self._symbols.clauses)[routine].append(made)

    @staticmethod
    def _hook(scope: Scope, routine: m.Routine, clause: m.Clause, body: s.Block) -> m.Clause:
        scope.clause, scope.writable = OpenClause(clause.kind, clause.rule), set(routine.parameters)
        scope.note_assignments(body)
        clause = replace(clause, body=statements.block(scope, body), following=scope.clause.following)
        must_give = (
            clause.kind == "instead of" and routine.result is not None and not scope.report.diagnostics
        )
        if must_give and not statements.finishes(clause.body):
            message = f"This can reach its end without giving {routine.result}."
            raise error("missing", clause.span, message, "End it with a 'return' or 'proceed'.")
        return clause

    @staticmethod
    def _amount(scope: Scope, routine: m.Routine, clause: s.Modify) -> m.Expr:
        operator, kind = clause.operator, routine.result
        assert kind is not None
        if isinstance(kind, Number):
            kind = NUMBER
        elif operator != "=" and not (isinstance(kind, Collection) and operator in "+-"):
            message = f"'{routine.name}' gives {kind}, which '{operator}' cannot change."
            raise error("type", operator.span, message, "Use '=' to set it.")
        target = f"'{clause.key or routine.name}'"
        amount = expressions.typed(scope, clause.by, kind, target)
        if isinstance(amount.type, Number):
            scope.symbols.require_bound(clause.by, amount.type.low, amount.type.high)
        return amount

    def _whenever(self, rule: s.Declaration, clause: s.Whenever) -> None:
        symbols, span, holds = self._symbols, clause.span, clause.holds
        settle = symbols.callables["settle"].get()
        is_on = make.both(symbols.switches.keeps(rule.span), symbols.switches.keeps(span))
        made = m.Clause("whenever", str(rule.name or ""), span, is_on)
        scope = Scope(symbols, routine=settle, clause=OpenClause(made.kind, made.rule))
        scope.note_assignments(clause.body)
        head = queries.head_of(holds)
        variable, source = None, None
        with symbols.report.recovering(), scope.pure("A condition"):
            if head and (isinstance(holds, s.Query) or not names.is_known(scope, head[0])):
                variable, source = queries.binding(scope, holds)
            else:
                source = expressions.condition(scope, holds)
        steps: list[m.Statement] = [m.Section(span, statements.block(scope, clause.body))]
        if source is None:
            raise ScenarioError
        # The weaver runs these in a loop, which starts again after any of them has fired.
        if variable is None:
            fires = m.If(span, source, (*steps, m.Jump(span, "skip")))
        else:
            first = m.Builtin(variable.type, span, ops.FIRST, (source,))
            found = m.Builtin(TRUTH, span, ops.ANY, (source,))
            fires = m.If(span, found, (m.Let(span, variable, first), *steps, m.Jump(span, "skip")))
        symbols.clauses[settle].append(replace(made, body=(fires,)))

    def _decide(self, rule: s.Declaration, clause: s.Tactic) -> None:
        symbols, name = self._symbols, clause.on
        assert name is not None
        routine = symbols.callables[name].get() if name in symbols.callables else None
        if routine is None or routine.kind != "action":
            strategies.require_choice(symbols, name, clause, "Name one.")
            return
        scope = self._scope(clause, routine)
        actor = symbols.fields[None]["actor"].get()
        with scope.pure("'decide'"):
            applies = choices.decide_applies(scope, rule, clause, m.Read(actor.type, clause.span, actor, ()))
            when = expressions.pure_condition(scope, clause.when, clause.span)
            ranks = queries.ranks(scope, clause.prefer)
        self.decides.append(m.Decide(routine, applies, when, ranks, clause.span))

    def tactic(self, line: s.Tactic) -> None:
        action = strategies.action_named(self._symbols, line)
        scope = self._scope(line, action.routine) if action else Scope(self._symbols)
        strategies.advise_windows(scope, line, action)

    def reset(self, stored: m.Field, trait: s.Reset) -> None:
        span, step = trait.span, m.Perform(trait.span, m.Reset(NOTHING, trait.span, (), stored))
        made = m.Clause(
            "reset after" if trait.moment == "after" else "reset before",
            "",
            span,
            make.truth(True, span),
            (step,),
        )
        self._symbols.clauses[self._target(s.Clause(span, on=trait.on), _STEPS)].append(made)

    def victory(self, victory: s.Victory) -> None:
        for moment in s.each(s.Moment, victory.moments):
            with self._symbols.report.recovering():
                settle = self._symbols.callables["settle"]
                routine = self._target(moment, _STEPS) if moment.on else settle.get()
                scope = self._scope(moment, routine)
                applies = self._applies(scope, victory, moment)
                made = m.Clause("ending", str(victory.name or "victory"), moment.span, applies)
                with scope.pure("An ending"):
                    made = replace(made, body=tuple(self._endings(scope, moment)))
                self._symbols.clauses[routine].append(made)

    def _endings(self, scope: Scope, moment: s.Moment) -> list[m.Statement]:
        steps: list[m.Statement] = []
        measure = None
        if moment.by:
            value = expressions.expression(scope, moment.by)
            measure = m.Variable("result", widened(value.type))
            if not isinstance(value.type, Number | Ref):
                raise mismatch(value, "a number or a row", "a table of results")
            steps.append(m.Let(moment.span, measure, coerce(self._symbols, value, measure.type, "'by'")))
        for line in moment.endings:
            with self._symbols.report.recovering():
                span = line.span
                holds = [self._symbols.switches.keeps(span)]
                if measure and line.figures:
                    holds.append(self._in_range(scope, make.local(measure, span), line.figures))
                holds.append(expressions.pure_condition(scope, line.when, span))
                steps.append(m.If(span, make.both(*holds), (statements.ending(scope, line.outcome, span),)))
        return steps

    def _in_range(self, scope: Scope, measure: m.Expr, node: Node) -> m.Expr:
        if dashed := re.fullmatch(r"(\d+) *- *(\d+)", node.span.text):
            raise error(
                "syntax", node.span, "This reads as a subtraction.", f"Write {dashed[1]}..{dashed[2]}"
            )
        figures = expressions.expression(scope, node, measure.type)
        if isinstance(figures.type, Collection):
            return expressions.membership(scope, measure, figures, node.span)
        return m.Binary(
            TRUTH, node.span, "==", measure, coerce(self._symbols, figures, measure.type, "this row")
        )
