from collections import defaultdict
from collections.abc import Iterator

from scenarist.analysis.effects import Callee, parts_of
from scenarist.language import ops
from scenarist.language import tree as m
from scenarist.language.program import Program
from scenarist.language.types import Collection
from scenarist.linter.code import Code
from scenarist.linter.context import Context, words_of
from scenarist.support.diagnostics import Diagnostic

_PEEK = """
        table Card: ace, king
        field Side.hand: list of Card up to 2, seen by it
        procedure play:
          red.hand += random(Card)
          %s red.hand to blue
          red.hand += random(Card)
          draw "time"
"""
LASTING_REVEAL = Code(
    "lasting-reveal",
    "warning",
    finds="A list or set is revealed, more may come into it afterwards, and nothing conceals it again.",
    why="""
        A `reveal` holds until `conceal`, so every card that is drawn into a revealed hand is seen too.
        `show` gives one look at what is there now.
    """,
    wrong=_PEEK % "reveal",
    repaired=_PEEK % "show",
)


def check(context: Context) -> Iterator[Diagnostic]:
    if not any(stored.seen_by and isinstance(stored.type, Collection) for stored in context.program.fields):
        return
    reveals = list(_steps(context, ops.REVEAL))
    concealed = {read.field for _, read in _steps(context, ops.CONCEAL)}
    for reveal, read in reveals:
        stored = read.field
        is_open = stored.seen_by and isinstance(stored.type, Collection) and stored not in concealed
        if is_open and context.is_new(reveal.span) and (gain := context.shared(_Future).gain(reveal, stored)):
            yield LASTING_REVEAL.at(
                reveal.span,
                f"Nothing conceals '{stored.title}' again, so all that comes into it later is seen too.",
                f"For a single look, write: show{words_of(reveal).removeprefix('reveal')}",
                ("More may come into it here.", gain.span),
            )


def _steps(context: Context, op: ops.Op) -> Iterator[tuple[m.Builtin, m.Read]]:
    for step in context.every(m.Builtin):
        if step.op is op and isinstance(read := step.arguments[0], m.Read):
            yield step, read


class _Future:
    """What may run after a step, until the game surely ends."""

    def __init__(self, context: Context) -> None:
        program = self._program = context.program
        # For each reveal and for each thing that is called: where that is, and the steps that follow there.
        self._places: dict[object, list[tuple[Callee, m.Block]]] = defaultdict(list)
        for routine, definition in program.definitions.items():
            if routine.kind != "value":
                rules = tuple(m.Section(clause.span, clause.body) for clause in definition.clauses)
                self._note(routine, definition.body, rules)
                for clause in definition.clauses:
                    body = definition.body if clause.kind in ("before", "instead of") else ()
                    self._note(routine, clause.body, body + rules)
        for action in program.actions:
            self._places[action.routine] += [(window, ()) for window in action.windows]
        self._places[program.settle] += [(window, ()) for window in program.windows]

    def _note(self, routine: m.Routine, block: m.Block, later: m.Block) -> None:
        for place, step in enumerate(block, 1):
            rest = block[place:] + later
            if isinstance(step, m.If):
                self._note(routine, step.then, rest)
                self._note(routine, step.otherwise, rest)
                rest = (m.Section(step.span, step.then + step.otherwise), *rest)
            elif isinstance(step, m.For | m.Loop | m.Private):
                self._note(routine, step.body, rest := (step, *rest))
            for part in m.walk(*(child for child in m.children(step) if isinstance(child, m.Expr))):
                if callee := _callee(part):
                    self._places[callee].append((routine, rest))
                elif isinstance(part, m.Builtin) and part.op is ops.REVEAL:
                    self._places[part.span].append((routine, rest))

    def gain(self, reveal: m.Builtin, stored: m.Field) -> m.Assign | None:
        """A step that may put something in the field after the reveal."""
        pending, left, entered = list(self._places[reveal.span]), set[Callee](), set[Callee]()
        for holder, rest in pending:
            for step in rest:
                if gain := self._gain_in(step, stored, entered):
                    return gain
                if _ends(self._program, step, frozenset()):
                    break
            else:
                pending += [] if holder in left else self._places[holder]
                left.add(holder)
        return None

    def _gain_in(self, step: m.Statement, stored: m.Field, entered: set[Callee]) -> m.Assign | None:
        pending: list[m.Part] = [step]
        while pending:
            for part in m.walk(pending.pop()):
                match part:
                    case m.Assign(operator="-") | m.Assign(value=m.Const(value=())):
                        pass
                    case m.Assign(target=m.Read() as target) if target.field is stored:
                        return part
                callees = [callee] if (callee := _callee(part)) else []
                if isinstance(callee, m.Window):
                    menu = self._program.menus[callee]
                    callees = [self._program.settle, *(action.routine for action in menu.actions)]
                pending += [p for one in callees if one not in entered for p in parts_of(self._program, one)]
                entered.update(callees)
        return None


def _callee(part: m.Part) -> Callee | None:
    if isinstance(part, m.Call) and part.routine.kind != "value":
        return part.routine
    return part.window if isinstance(part, m.Offer) else None


def _ends(program: Program, step: m.Statement, inside: frozenset[m.Routine]) -> bool:
    match step:
        case m.Perform(effect=m.End()):
            return True
        case m.Perform(effect=m.Call(routine=routine)) if routine not in inside:
            return any(_ends(program, one, inside | {routine}) for one in program.body(routine))
        case m.If(condition=test):
            ways = [step.then, step.otherwise]
            ways = [ways[not test.value]] if isinstance(test, m.Const) else ways
            return all(any(_ends(program, one, inside) for one in way) for way in ways)
    return False
