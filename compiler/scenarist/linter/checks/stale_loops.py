from collections.abc import Iterable, Iterator

from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.order import order_of
from scenarist.language.types import Collection, Number, Ref
from scenarist.linter.code import Code
from scenarist.linter.conditions import Conditions, literal
from scenarist.linter.context import Context
from scenarist.linter.logic import assigned, atoms, implies
from scenarist.support.diagnostics import Diagnostic

_DUEL = """
        field Side.alive: yes/no = yes
        procedure play:
          for side in Side where side.alive:%s
            side chooses foe in Side - side
            foe.alive = no
          draw "time"
"""
STALE_LOOP = Code(
    "stale-loop",
    "warning",
    finds="A loop asks each side that fits a condition, and one side's round can make another stop fitting.",
    why="""
        A loop walks the things that fitted when it began. So a side that is knocked out still gets its turn,
        unless the round tests it again.
    """,
    wrong=_DUEL % "",
    repaired=_DUEL % "\n            if not side.alive: skip",
)
# The local names, and the field `actor`, that are known to stand for the side whose round it is.
Own = frozenset[m.Variable | m.Field]


def check(context: Context) -> Iterator[Diagnostic]:
    sides = Ref(context.written.tables["Side"])
    for loop in context.every(m.For):
        if loop.variable.type == sides and context.is_new(loop.span):
            yield from _Round(context, loop).findings()


class _Round:
    """One side's round of a loop, followed through all that it calls and offers."""

    def __init__(self, context: Context, loop: m.For) -> None:
        self._context, self._program, self._loop = context, context.program, loop
        # An order, or a pick of the best, is meant to be that of the start.
        self._things = loop.source
        while isinstance(self._things, m.Ranked):
            self._things = self._things.source
        self._seen: set[tuple[m.Routine, Own]] = set()

    def findings(self) -> Iterator[Diagnostic]:
        loop, effects = self._loop, self._context.effects
        stale = {read for read in effects(self._things).reads if not isinstance(read, m.Variable)}
        if stale.isdisjoint(effects(*loop.body).writes):
            return
        question, change, tested = None, None, set[object]()
        for part, own in self._follow(loop.body, frozenset([loop.variable])):
            match part:
                case m.If() | m.Clause() if not question:
                    test = effects(part.condition if isinstance(part, m.If) else part.when)
                    tested |= set() if "pauses" in test.does else test.reads
                case m.Ask(chooser=side, automatic=False) | m.Offer(side=side) if self._is_own(side, own):
                    question = question or part
                case m.Assign(target=m.Read(field=stored)) if not change and stored in stale - tested:
                    change = (part, stored) if self._may_unfit(part, own) else None
        if question and change and tested.isdisjoint(stale):
            name = loop.variable.name
            yield STALE_LOOP.at(
                loop.source.span,
                f"'{name}' is still asked if an earlier round has changed '{change[1].title}' for it.",
                f"Start each round with 'if ...: skip', for a {name} that no longer fits.",
                ("It changes here.", change[0].span),
                ("The side is asked here.", question.span),
            )

    def _is_own(self, value: m.Expr, own: Own) -> bool:
        """A side that is kept in a field may well be this one, so it is taken to be."""
        match value := m.unconverted(value):
            case m.Builtin(op=ops.SINGLE | ops.LIST):
                return all(self._is_own(one, own) for one in value.arguments)
            case m.Read():
                return value.field in own or value.field is not self._program.actor
        return isinstance(value, m.Local) and value.variable in own

    def _follow(self, parts: Iterable[m.Part], own: Own) -> Iterator[tuple[m.Part | m.Clause, Own]]:
        for part in m.really(*parts):
            yield part, own
            if isinstance(part, m.Let) and self._is_own(part.value, own):
                own |= {part.variable}
            elif isinstance(part, m.Call) and part.routine.kind != "value":
                passed = zip(part.routine.parameters, part.arguments, strict=True)
                names = [name for name, given in passed if self._is_own(given, own)]
                yield from self._enter(part.routine, own & {self._program.actor} | set(names))
            elif isinstance(part, m.Offer):
                actor: Own = frozenset([self._program.actor] * self._is_own(part.side, own))
                for action in self._program.menus[part.window].actions:
                    yield from self._enter(action.routine, actor)

    def _enter(self, routine: m.Routine, own: Own) -> Iterator[tuple[m.Part | m.Clause, Own]]:
        if (routine, own) not in self._seen:
            self._seen.add((routine, own))
            order = order_of(self._program.clauses(routine))
            for clause in (*(ban.clause for ban in order.bans), *order.before, *order.instead):
                yield clause, own
                yield from self._follow(clause.body, own)
            yield from self._follow(self._program.body(routine), own)
            yield from self._follow([step for clause in order.after for step in clause.body], own)

    def _may_unfit(self, step: m.Assign, own: Own) -> bool:
        """Whether this may be done to another side, and may make the loop's condition fail for it."""
        target, source, sides = step.target, self._things, self._loop.variable.type
        assert isinstance(target, m.Read)
        if isinstance(target.type, Collection) and target.type.element == sides and not target.indices:
            # A set of those who are in, or of those who are out.
            things = source.source if isinstance(source, m.Query) else source
            is_in = target.field in self._context.effects(things).reads
            return not self._is_own(step.value, own) and step.operator != ("+" if is_in else "-")
        if not any(axis.type == sides and not self._is_own(axis, own) for axis in target.indices):
            return False
        if not isinstance(source, m.Query) or source.where is None:
            return True
        conditions, by = self._context.shared(Conditions), m.unconverted(step.value).type
        fits = conditions.of(source.where)
        read = {atom.term: conditions.named.get(atom.term) for atom in atoms(fits)}
        terms = [term for term, one in read.items() if isinstance(one, m.Read) and one.field is target.field]
        figures = [by.low, by.high] if isinstance(by, Number) else [literal(step.value)]
        return not terms or any(
            figure is None or not implies(fits, assigned(fits, term, step.operator, figure))
            for term in terms
            for figure in figures
        )
