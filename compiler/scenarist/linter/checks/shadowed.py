import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from scenarist.front.syntax.nodes import Record
from scenarist.language.tree import Routine
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.formulas import Formulas
from scenarist.linter.logic import Formula, Joined, can_hold, implies
from scenarist.linter.written import companions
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
    routine_of = {
        clause.span: routine
        for routine in context.program.routines
        for clause in context.program.clauses(routine)
    }
    new = {id(declared) for declared in context.new}
    for group in context.shared(companions):
        if not any(id(declared) in new for declared in group):
            continue
        # A rule that is dropped or replaced has no clause in the program.
        rules = [d for d in group if "clauses" in d and any(c.span in routine_of for c in d["clauses"])]
        repeats = dict(_repeats(rules))
        yield from repeats.values()
        rivals: dict[tuple[Routine, str], list[tuple[Record, Record]]] = defaultdict(list)
        for rule in rules:
            for clause in rule["clauses"]:
                kind = clause.get("moment") or clause.get("operator") or clause["kind"]
                if kind in ("instead of", "=", "forbid") and clause.span not in repeats:
                    rivals[routine_of[clause.span], kind].append((rule, clause))
                elif kind == "allow":
                    yield from _idle_allow(context, clause, routine_of[clause.span])
        for (routine, kind), clauses in rivals.items():
            if len(clauses) > 1:
                find = _narrower_bans if kind == "forbid" else _overruled
                yield from find(context, routine, clauses)


def _text(clause: Record) -> str:
    return " ".join(re.sub(r'("[^"]*")|#.*', r"\1", clause.span.text).split())


def _repeats(rules: list[Record]) -> Iterator[tuple[Span, Diagnostic]]:
    seen: dict[tuple[str, ...], Record] = {}
    for rule in rules:
        texts = tuple(map(_text, rule["clauses"]))
        if rule["kind"] == "rule" and (first := seen.setdefault(texts, rule)) is not rule:
            message = f"The rule '{rule['name']}' says just what '{first['name']}' says."
            found = SAID_TWICE.at(
                rule.span, message, "Remove one, or change it.", ("The first is here.", first.span)
            )
            yield from ((clause.span, found) for clause in rule["clauses"])
            continue
        for place, clause in enumerate(rule["clauses"]):
            if (earlier := texts.index(texts[place])) < place:
                note = ("The first is here.", rule["clauses"][earlier].span)
                yield (
                    clause.span,
                    SAID_TWICE.at(clause.span, "This rule says this twice.", "Remove one.", note),
                )


def _overruled(
    context: Context, routine: Routine, clauses: list[tuple[Record, Record]]
) -> Iterator[Diagnostic]:
    formulas = context.shared(Formulas)
    for place, (_, clause) in enumerate(clauses):
        applies = formulas.of(clause.get("when"))
        later = [
            (rule, other, formulas.of(other.get("when")))
            for rule, other in clauses[place + 1 :]
            if "body" not in other or all(node.kind != "proceed" for node in other["body"].walk())
        ]
        if can_hold(applies) and implies(applies, Joined(False, tuple(when for _, _, when in later))):
            alone = [entry for entry in later if implies(applies, entry[2])][-1:]
            winners = alone or [entry for entry in later if can_hold(applies, entry[2])]
            notes = [
                (f"The rule '{rule['name']}' applies then too.", other.span) for rule, other, _ in winners
            ]
            message = f"This never decides '{routine.name}', because a later clause always overrules it."
            yield SHADOWED.at(clause.span, message, "Put the special case last, or remove one.", *notes)


def _narrower_bans(
    context: Context, routine: Routine, clauses: list[tuple[Record, Record]]
) -> Iterator[Diagnostic]:
    formulas = context.shared(Formulas)
    lifted = {clause.despite for clause in context.program.clauses(routine)}
    for pair in combinations(clauses, 2):
        for (rule, wide), (_, narrow) in (pair, pair[::-1]):
            applies: Formula = formulas.of(narrow.get("when"))
            if (
                rule["name"] not in lifted
                and can_hold(applies)
                and implies(applies, formulas.of(wide.get("when")))
            ):
                note = (f"The rule '{rule['name']}' forbids it then too.", wide.span)
                message = f"This ban on '{routine.name}' adds nothing to another."
                yield SHADOWED.at(narrow.span, message, "Remove it, or narrow the other.", note)
                break


def _idle_allow(context: Context, clause: Record, routine: Routine) -> Iterator[Diagnostic]:
    name = clause["despite"]
    versions = [d for d in context.linked.written if d.get("name") == name and "clauses" in d]
    if not any(c["kind"] == "forbid" and c["on"] == clause["on"] for d in versions for c in d["clauses"]):
        bans = sorted({ban.rule for ban in context.program.clauses(routine) if ban.kind == "forbid"})
        hint = f"Did you mean '{bans[0]}'?" if len(bans) == 1 else "Name the rule whose ban this lifts."
        yield SHADOWED.at(name.span, f"The rule '{name}' does not forbid '{routine.name}'.", hint)
