import re
from collections.abc import Iterator
from itertools import combinations

from scenarist.front.syntax import constructs as s
from scenarist.front.syntax.nodes import Word
from scenarist.language.order import replacements
from scenarist.language.tree import Clause, Routine
from scenarist.linter.code import Code
from scenarist.linter.companions import companions
from scenarist.linter.conditions import Conditions
from scenarist.linter.context import Context
from scenarist.linter.logic import Joined, can_hold, implies
from scenarist.support.diagnostics import Diagnostic, Span

SHADOWED = Code(
    "shadowed",
    "warning",
    finds="A clause of a rule never has any effect, because of another.",
    why="""
        Of several `instead of` or `modify ... =` clauses, the last that applies wins, so a general one hides
        a special one that stands before it. A ban adds nothing to a wider ban, and an `allow` does nothing
        unless the rule that it names has a ban to lift.
    """,
    wrong="""
        value income(side: Side) = 1
        rule tribute "Red earns more":
          modify income(side) = 5 when side == red
        rule harvest "Everyone earns 2":
          modify income = 2
    """,
    repaired="""
        value income(side: Side) = 1
        rule harvest "Everyone earns 2":
          modify income = 2
        rule tribute "Red earns more":
          modify income(side) = 5 when side == red
    """,
)
SAID_TWICE = Code(
    "said-twice",
    "warning",
    finds="A rule has the same clause twice, or two rules are the same but for their names.",
    why="Both apply, so a bonus or a step is doubled. It usually comes of copying a rule to change it.",
    wrong="""
        value income(side: Side) = 1
        rule mines "Mines pay their owner":
          modify income(side) + 1 when side == red
          modify income(side) + 1 when side == red
    """,
    repaired="""
        value income(side: Side) = 1
        rule mines "Mines pay their owner":
          modify income(side) + 1 when side == red
          modify income(side) + 1 when side == blue
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    code, new = context.written, set(map(id, context.new))
    # A rule that is dropped or replaced has no clause in the program.
    clauses = {clause.span: routine for routine in code.routines for clause in code.clauses(routine)}
    for group in context.shared(companions):
        if new.isdisjoint(map(id, group)):
            continue
        rules = [d for d in group if any(c.span in clauses for c in d.clauses)]
        repeats = dict(_repeats(rules))
        yield from repeats.values()
        lines = {line.span: line for rule in rules for line in rule.clauses if line.span not in repeats}
        for routine in dict.fromkeys(clauses[span] for span in lines if span in clauses):
            rivals = tuple(clause for clause in code.clauses(routine) if clause.span in lines)
            yield from _overruled(context, routine, replacements(rivals))
            yield from _narrower_bans(context, routine, [one for one in rivals if one.kind == "forbid"])
            for ban in s.each(s.Ban, (lines[one.span] for one in rivals)):
                yield from _idle_allow(context, ban.despite, ban.on, routine) if ban.despite else ()


def _text(clause: s.Declaration) -> str:
    return " ".join(re.sub(r'("[^"]*")|#.*', r"\1", clause.span.text).split())


def _repeats(rules: list[s.Declaration]) -> Iterator[tuple[Span, Diagnostic]]:
    seen: dict[tuple[str, ...], s.Declaration] = {}
    for rule in rules:
        texts = tuple(map(_text, rule.clauses))
        if rule.kind == "rule" and (first := seen.setdefault(texts, rule)) is not rule:
            message = f"The rule '{rule.name}' says just what '{first.name}' says."
            found = SAID_TWICE.at(
                rule.span, message, "Remove one, or change it.", ("The first is here.", first.span)
            )
            yield from ((clause.span, found) for clause in rule.clauses)
            continue
        for place, clause in enumerate(rule.clauses):
            if (earlier := texts.index(texts[place])) < place:
                note = ("The first is here.", rule.clauses[earlier].span)
                yield (
                    clause.span,
                    SAID_TWICE.at(clause.span, "This rule says this twice.", "Remove one.", note),
                )


def _overruled(context: Context, routine: Routine, in_order: list[Clause]) -> Iterator[Diagnostic]:
    formula = context.shared(Conditions).of
    for place, clause in enumerate(in_order):
        applies, sooner = formula(clause.when), [one for one in in_order[:place] if one.following is None]
        if can_hold(applies) and implies(applies, Joined(False, tuple(formula(one.when) for one in sooner))):
            alone = [one for one in sooner if implies(applies, formula(one.when))][:1]
            winners = alone or [one for one in sooner[::-1] if can_hold(applies, formula(one.when))]
            notes = [(f"The rule '{one.rule}' applies then too.", one.span) for one in winners]
            message = f"This never decides '{routine.name}', because a later clause always overrules it."
            yield SHADOWED.at(clause.span, message, "Put the special case last, or remove one.", *notes)


def _narrower_bans(context: Context, routine: Routine, bans: list[Clause]) -> Iterator[Diagnostic]:
    formula = context.shared(Conditions).of
    lifted = {clause.despite for clause in context.written.clauses(routine)}
    for pair in combinations(bans, 2):
        for wide, narrow in (pair, pair[::-1]):
            applies = formula(narrow.when)
            if wide.rule not in lifted and can_hold(applies) and implies(applies, formula(wide.when)):
                note = (f"The rule '{wide.rule}' forbids it then too.", wide.span)
                message = f"This ban on '{routine.name}' adds nothing to another."
                yield SHADOWED.at(narrow.span, message, "Remove it, or narrow the other.", note)
                break


def _idle_allow(context: Context, name: Word, on: str, routine: Routine) -> Iterator[Diagnostic]:
    clauses = (clause for rule in context.linked.written if rule.name == name for clause in rule.clauses)
    if not any(ban.on == on for ban in s.each(s.Ban, clauses, "forbid")):
        bans = sorted({ban.rule for ban in context.program.clauses(routine) if ban.kind == "forbid"})
        hint = f"Did you mean '{bans[0]}'?" if len(bans) == 1 else "Name the rule whose ban this lifts."
        yield SHADOWED.at(name.span, f"The rule '{name}' does not forbid '{routine.name}'.", hint)
