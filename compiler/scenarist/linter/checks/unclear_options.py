from collections.abc import Iterator
from functools import cached_property

from scenarist.language import tree as m
from scenarist.language.types import TEXT, Number, Ref, Table, table_of
from scenarist.linter.code import Code
from scenarist.linter.context import Context
from scenarist.support.diagnostics import Diagnostic, Span, listing

UNCLEAR_OPTION = Code(
    "unclear-option",
    "note",
    finds="A player cannot tell what an option does, or tell it from another.",
    why="""
        A rule singles out a row that a player picks by its bare name, or a `saying` leaves out the number
        that is chosen. Players who have no rulebook must then guess. A row is explained by a `note` in its
        look, by a rule or spell of its name, or by a `describe` or a column of text in its table.
    """,
    wrong="""
        table Hero: knight, thief
        field Side.hero: Hero or none
        value armour(side: Side) gives number = 1
        rule plate "A Knight is harder to hurt":
          modify armour(side) + 1 when side.hero == knight
        procedure play:
          red chooses hero in Hero saying "play the {hero}"
          red.hero = hero
          draw "time"
    """,
    repaired="""
        table Hero: knight, thief
        field Side.hero: Hero or none
        value armour(side: Side) gives number = 1
        rule plate "A Knight is harder to hurt":
          modify armour(side) + 1 when side.hero == knight
        procedure play:
          red chooses hero in Hero saying "play the {hero}"
          red.hero = hero
          draw "time"
        look of knight: note: "Harder to hurt"
    """,
)
_MOST_NAMED = 4


def check(context: Context) -> Iterator[Diagnostic]:
    rows, told = _Rows(context), set[Table]()
    for span, chosen, saying in _options(context):
        if isinstance(chosen.type, Number) and chosen not in m.mentions(saying):
            message = f"The options for '{chosen.name}' all read alike."
            yield UNCLEAR_OPTION.at(span, message, f"Put {{{chosen.name}}} in the 'saying'.")
        elif (table := table_of(chosen.type)) and table not in told and (bare := rows.unexplained(table)):
            told.add(table)
            names = listing(
                bare[:_MOST_NAMED] + [f"{len(bare) - _MOST_NAMED} more"] * (len(bare) > _MOST_NAMED)
            )
            message = f"Rules single out {names}, but a player who picks one sees only its name."
            yield UNCLEAR_OPTION.at(span, message, f'Say what each does: look of {bare[0]}: note: "..."')


def _options(context: Context) -> Iterator[tuple[Span, m.Variable, m.Expr]]:
    """What the target's own choices and actions have a player pick."""
    for asked in context.every(m.Ask):
        if not asked.automatic and context.is_new(asked.span):
            yield asked.span, asked.variable, asked.saying
    for action in context.written.actions:
        for parameter, domain in zip(action.routine.parameters, action.domains, strict=True):
            if context.is_new(action.routine.span) and not isinstance(domain.type, Ref | Number):
                yield action.routine.span, parameter, action.saying


class _Rows:
    def __init__(self, context: Context) -> None:
        self._context, self._program = context, context.written

    def unexplained(self, table: Table) -> list[str]:
        """Sides, places and directions speak for themselves."""
        program = self._program
        columns = [stored for stored in program.fields if stored.axes == (table,)]
        if (
            table.kind != "table"
            or table.name in ("Side", "Direction")
            or table in program.describers
            or any(stored.type == TEXT and stored.name not in ("title", "sign") for stored in columns)
        ):
            return []
        told, ruled = self._noted.get(table, set()), {rule["name"] for rule in program.about["rules"]}
        return [
            table.rows[row - 1]
            for row in sorted(self._singled_out.get(table, set()) - told)
            if 0 not in told and table.rows[row - 1] not in ruled
        ]

    @cached_property
    def _singled_out(self) -> dict[Table, set[int]]:
        """The rows with which a rule's condition compares something. A force's keys do not count."""
        found: dict[Table, set[int]] = {}
        clauses = (clause for whole in self._program.definitions.values() for clause in whole.clauses)
        for part in m.walk(*(clause.when for clause in clauses if clause.kind != "ending")):
            if isinstance(part, m.Binary) and part.operator == "==" and "==" in part.span.text:
                for side in map(m.unconverted, (part.left, part.right)):
                    if type(side) is m.Const and isinstance(side.type, Ref) and isinstance(side.value, int):
                        found.setdefault(side.type.table, set()).update({side.value} - {0})
        return found

    @cached_property
    def _noted(self) -> dict[Table, set[int]]:
        """The rows whose looks tell of them, or put them on the board. 0 stands for a query's."""
        found: dict[Table, set[int]] = {}
        for loop in (step for look in self._program.looks for step in self._program.body(look)):
            if isinstance(loop, m.For) and (table := table_of(loop.variable.type)):
                keys = {part.key for part in m.walk(loop) if isinstance(part, m.Look)}
                named = [part.value for part in m.walk(loop.source) if type(part) is m.Const]
                is_one_row = (
                    len(named) == 1 and isinstance(named[0], int) and not isinstance(loop.source, m.Query)
                )
                if keys & {"note", "like", "in", "column"}:
                    found.setdefault(table, set()).add(int(str(named[0])) if is_one_row else 0)
        return found
