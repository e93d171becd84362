from collections.abc import Iterator

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.order import order_of
from scenarist.linter.code import Code
from scenarist.linter.conditions import Conditions, literal
from scenarist.linter.context import Context
from scenarist.linter.logic import assigned, atoms, can_hold, implies
from scenarist.support.diagnostics import Diagnostic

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
    triggers = order_of(context.written.clauses(context.written.settle)).triggers
    changing: list[m.If] = []
    for one in (s for clause in triggers for s in clause.body if type(s) is m.If and context.owns(s.span)):
        tested, done = context.effects(one.condition), context.effects(*one.then)
        if "ends" in done.does or any(isinstance(part, m.Refuse) for part in m.walk(*one.then)):
            continue
        if tested.does or not tested.reads.isdisjoint(done.writes):
            changing.append(one)
        else:
            message = (
                "Nothing in this 'whenever' changes what its condition tests, so it would fire for ever."
            )
            yield ENDLESS_WHENEVER.at(one.span, message, "Make the condition fail, or use 'after'.")
    follows = {one: [other for other in changing if _sets_off(context, one, other)] for one in changing}
    reported: set[m.If] = set()
    for start in reversed(changing):
        ways = [[start]]
        for way in ways:
            if start in follows[way[-1]] and start not in reported:
                reported.update(way)
                notes = [("It sets this one off.", other.span) for other in way[1:]]
                message = "After this 'whenever' has fired, its condition comes to hold again, for ever."
                yield ENDLESS_WHENEVER.at(start.span, message, "Make the condition fail for good.", *notes)
            ways += [[*way, other] for other in follows[way[-1]] if all(other is not w[-1] for w in ways)]


def _sets_off(context: Context, one: m.If, other: m.If) -> bool:
    """Whether the steps of `one` are sure to leave the condition of `other` true."""
    conditions, before, after = context.shared(Conditions), one.condition, other.condition
    match one.then[0]:
        # `whenever x in things where ...` fires again if x still fits, and is still among the things.
        case m.Let(value=m.Builtin(op=ops.FIRST, arguments=(m.Query(where=m.Expr() as where) as query,))):
            if one is other and context.effects(query.source).reads.isdisjoint(context.effects(one).writes):
                before = after = where
    goal = conditions.of(after)
    named = {atom.term: conditions.named.get(atom.term) for atom in atoms(goal)}
    section = next(step for step in one.then if isinstance(step, m.Section))
    for step in reversed(section.body):
        if any(isinstance(part, m.Jump) and part.to == "leave" for part in m.walk(step)):
            return False
        writes = context.effects(step).writes
        for term, value in named.items():
            is_set = isinstance(step, m.Assign) and term == conditions.term(step.target)
            if isinstance(step, m.Assign) and is_set and (figure := literal(step.value)) is not None:
                goal = assigned(goal, term, step.operator, figure)
            elif writes and (value is None or not context.effects(value).reads.isdisjoint(writes)):
                return False
    return can_hold(conditions.of(before)) and implies(conditions.of(before), goal)
