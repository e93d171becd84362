from collections.abc import Iterator

from scenarist.front.syntax.nodes import Record
from scenarist.language.tree import Assign, Clause, If, Read, Section
from scenarist.linter.calls import effects
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.linter.figures import Figures, just
from scenarist.linter.formulas import Formulas
from scenarist.linter.logic import NO, YES, Atom, Formula, Joined, atoms, can_hold, implies
from scenarist.support.diagnostics import Diagnostic, Span

ENDLESS_WHENEVER = Code(
    "endless-whenever",
    "warning",
    finds="Once a `whenever` fires, it goes on firing, alone or in turn with others.",
    why="""
        A `whenever` runs again and again until its condition fails, so its steps must make it fail. To act
        once when something happens, use `after`.
    """,
    wrong="""
        field Side.gold: 0..20 = 12
        rule tithe "The rich pay a tithe":
          whenever side in Side where side.gold > 10:
            log "{side} pays a tithe."
    """,
    repaired="""
        field Side.gold: 0..20 = 12
        rule tithe "The rich pay a tithe":
          whenever side in Side where side.gold > 10:
            log "{side} pays a tithe."
            side.gold -= 1
    """,
)


def check(context: Context) -> Iterator[Diagnostic]:
    typed = {
        clause.span: clause
        for clause in context.program.clauses(context.program.settle)
        if clause.kind == "whenever"
    }
    clauses = (clause for declared in context.linked.declarations for clause in declared.get("clauses", ()))
    own = (
        [clause for clause in clauses if clause.span in typed and context.owns(clause.span)] if typed else []
    )
    changing = []
    for clause in own:
        trigger = _trigger(typed[clause.span])
        tested, done = effects(context.program, trigger.condition), effects(context.program, *trigger.then)
        if "ends" in done.does or any(node.kind == "refuse" for node in clause["body"].walk()):
            continue
        if tested.does or any(read in done.writes for read in tested.reads):
            changing.append(clause)
        else:
            message = (
                "Nothing in this 'whenever' changes what its condition tests, so it would fire for ever."
            )
            yield ENDLESS_WHENEVER.at(clause.span, message, "Make the condition fail, or use 'after'.")
    follows = {
        id(one): [other for other in changing if _sets_off(context, one, other, typed)] for one in changing
    }
    reported: set[int] = set()
    for start in reversed(changing):
        ways = [[start]]
        for way in ways:
            if any(other is start for other in follows[id(way[-1])]) and id(start) not in reported:
                reported.update(map(id, way))
                notes = [("It sets this one off.", other.span) for other in way[1:]]
                message = "After this 'whenever' has fired, its condition comes to hold again, for ever."
                yield ENDLESS_WHENEVER.at(start.span, message, "Make the condition fail for good.", *notes)
            ways += [[*way, other] for other in follows[id(way[-1])] if all(other is not w[-1] for w in ways)]


def _trigger(clause: Clause) -> If:
    assert isinstance(clause.body[0], If)
    return clause.body[0]


def _sets_off(context: Context, one: Record, other: Record, typed: dict[Span, Clause]) -> bool:
    """Whether the steps of `one` are sure to leave the condition of `other` true."""
    formulas, meaning = context.shared(Formulas), context.meanings.of
    before, after = (c["holds"] if c["holds"] in meaning else None for c in (one, other))
    if one is other and one["holds"].kind == "narrowed":
        before = after = one["holds"].parts[1]
    if after is None:
        return False
    if after is not other["holds"] and _changes_its_things(context, one, typed[one.span]):
        return False
    goal = formulas.of(after)
    reads = {
        atom.term: effects(context.program, meaning[node]).reads if node in meaning else None
        for atom in atoms(goal)
        for node in [formulas.written.get(atom.term)]
    }
    section = next(step for step in _trigger(typed[one.span]).then if isinstance(step, Section))
    written = {step.span: step for step in one["body"].parts}
    for step in reversed(section.body):
        node, writes = written.get(step.span), effects(context.program, step).writes
        if node is None or any(part.kind == "return" for part in node.walk()):
            return False
        target, figure = None, None
        if isinstance(step, Assign) and isinstance(step.target, Read):
            target, figure = formulas.term(node.parts[0]), formulas.ranges.literal(node.parts[-1])
        for term, read in reads.items():
            if term == target and figure is not None and isinstance(step, Assign):
                goal = _before(goal, term, step.operator, figure)
            elif writes and (read is None or not read.isdisjoint(writes)):
                return False
    return can_hold(formulas.of(before)) and implies(formulas.of(before), goal)


def _changes_its_things(context: Context, clause: Record, typed: Clause) -> bool:
    """Whether `whenever x in things where ...` may take x out of the things."""
    things = context.meanings.of.get(clause["holds"].parts[0].parts[-1])
    writes = effects(context.program, *_trigger(typed).then).writes
    return things is None or not effects(context.program, things).reads.isdisjoint(writes)


def _before(goal: Formula, term: int, operator: str, figure: int) -> Formula:
    """What must hold before an assignment to the term, for the goal to hold after it."""
    if isinstance(goal, Joined):
        return Joined(goal.needs_all, tuple(_before(part, term, operator, figure) for part in goal.parts))
    if goal.term != term:
        return goal
    if operator == "=":
        return YES if goal.wanted & just([figure]) else NO
    wanted: Figures = goal.wanted.shifted(-figure if operator == "+" else figure)
    return Atom(term, goal.possible, wanted)
