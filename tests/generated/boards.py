"""Writes a small board game, with the queries, searches and walks that `sift`, `flood` and `ray` rewrite."""

from statements import indented

# One word, just one word, 64 rows, two words, and three.
_SIZES = ((3, 3), (5, 4), (9, 7), (8, 8), (11, 7), (13, 10))
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (2, -1), (0, -3), (-1, -2))


class Boards:
    def __init__(self, below):
        """`below(n)` draws a whole number from 0 to n - 1."""
        self.below = below
        self.width, self.height = self.pick(_SIZES)
        self.may_fault, self.wraps = below(4) == 0, below(5) == 0

    def pick(self, options):
        return options[self.below(len(options))]

    def either(self, *ways):
        return self.pick(ways)()

    def game(self):
        ways = [self.pick(_WAYS) for _ in range(2 + self.below(4))]
        # On a board that wraps round, some rays never end, and steps lead further.
        x = f"(cell.x + way.across - 1) mod {self.width} + 1" if self.wraps else "cell.x + way.across"
        figures = [self.figure(number) for number in range(10)]
        said = " ".join(f"{{figure{number}(cell)}}" for number in range(len(figures)))
        lines = [
            'game "Board"',
            "sides red, blue",
            "table Kind: stone, wall, pit",
            f"grid Cell(x: 1..{self.width}, y: 1..{self.height})",
            "field Cell.holder: Side or none",
            "field Cell.kind: Kind or none",
            "field Cell.height: 0..3",
            "var marked: set of Cell",
            "var digest: 0..1008",
            "var layouts: history of [(c.height for c in Cell), (c.height * 99 for c in Cell)] up to 99",
            "var seen: history of [(c.kind for c in Cell), (c.height * 200 - 1 for c in marked)] up to 99",
            *indented(
                "table Way(across: -3..3, down: -3..3)",
                ["| name | across | down |", *(f"| way{n} | {a} | {d} |" for n, (a, d) in enumerate(ways))],
            ),
            f"value beside(cell: Cell, way: Way) = Cell({x}, cell.y + way.down)",
            "value around(cell: Cell) gives set of Cell =",
            "  beside(cell, way) for way in Way where beside(cell, way) != none",
            "value is_dark(cell: Cell) = (cell.x * 3 + cell.y * cell.y) mod 2 == 0",
            f"value share(cell: Cell) = 12 / (cell.x * cell.y - {self.width * (self.height - 1)})",
            "value held(side: Side or none) = c in Cell where c.holder == side",
            *(line for figure in figures for line in figure),
            "value probe0 gives number = occurrences(seen) + 10 * occurrences(layouts)",
            'display: put "{probe0}"',
            *indented("strategy", ["choose from: prefer highest figure3(from)"]),
            *indented(
                "procedure play",
                [
                    *indented(
                        "for cell in Cell where roll(d3) > 1",
                        ["cell.holder = random(Side)", "cell.kind = random(Kind)", "cell.height = roll(d3)"],
                    ),
                    *indented("repeat 4", indented("for side in Side", self.turn(said, len(figures)))),
                    'draw "over"',
                ],
            ),
        ]
        return "\n".join(lines) + "\n"

    def turn(self, said, figures):
        total = " + ".join(f"{number + 1} * figure{number}(cell)" for number in range(figures))
        return [
            f"side chooses from in (c in Cell where {self.test('c', 'Cell.a1')}) + Cell.b2",
            f"from.holder = {self.pick(('side', 'side if from.height > 0 else none'))}",
            "from.kind = none if from.kind == pit else pit",
            "marked += from",
            "record(seen)",
            "record(layouts)",
            *indented(
                "for cell in [from, random(Cell), last(Cell)]",
                [f'log "{said}"', f"digest = (digest * 7 + occurrences(seen) + {total}) mod 1009"],
            ),
        ]

    def side(self, given):
        risky = [f"side_after({given}.holder)"] * self.may_fault
        return self.pick(["red", "blue", "none", f"{given}.holder", f"{given}.holder", *risky])

    def test(self, name, given, depth=1):
        sign, order = self.pick(("==", "!=")), self.pick(("==", "!=", "<", "<=", ">", ">="))
        figure = self.pick((f"{given}.x", f"{given}.height * 9 - 11", "digest", "2"))
        plain = [
            lambda: f"{name}.holder {sign} {self.side(given)}",
            lambda: f"{self.side(given)} {sign} {name}.holder",
            lambda: f"{name}.kind {sign} {self.pick(('none', 'wall', f'{given}.kind'))}",
            lambda: f"{name}.{self.pick('xy')} {order} {figure}",
            lambda: f"{figure} {order} {name}.x - {name}.y",
            lambda: f"{name} {sign} {given}",
            lambda: f"is_dark({name})",
            lambda: f"{name}.height {order} {self.below(3)}",
            lambda: f"{name} {self.pick(('in', 'not in'))} {self.cells(given, 0)}",
            *[lambda: f"share({name}) {order} 1"] * self.may_fault,
        ]
        nested = [
            lambda: f"{self.test(name, given, 0)} and {self.test(name, given, depth - 1)}",
            lambda: f"({self.test(name, given, 0)} or {self.test(name, given, 0)})",
            lambda: f"not ({self.test(name, given, 0)} and {self.test(name, given, 0)})",
        ]
        return self.either(*plain, *nested * 2 * (depth > 0))

    def cells(self, given, depth=2):
        plain = [lambda: f"around({given})", lambda: f"held({self.side(given)})", lambda: "marked"]
        name = f"c{depth}"

        def source():
            return self.pick(("Cell", self.cells(given, depth - 1)))

        nested = [
            *[lambda: f"({name} in {source()} where {self.test(name, given)})"] * 3,
            lambda: (
                f"({source()} {self.pick('+-')} {self.pick((given, 'first(marked - Cell.a1)', source()))})"
            ),
            lambda: f"reachable({self.search(given, depth - 1)})",
        ]
        return self.either(*plain, *nested * 2 * (depth > 0))

    def search(self, given, depth):
        start = self.pick((given, self.cells(given, 0)))
        beyond, other = "beside(here, way)", self.pick((given, given, "here"))
        of_way = self.pick(("", "", "way != way1 and ", "way.across < here.height and "))
        step = self.either(
            *[lambda: f"next in around(here) where {self.test('next', other)}"] * 2,
            lambda: f"way in Way where {of_way}{beyond} != none and {self.test(beyond, other)}, to: {beyond}",
            lambda: f"next in ({beyond} for way in Way) where next != none and {self.test('next', other)}",
        )
        return f"from: {start}, step: {step}" + self.pick(("", "", f", within: {given}.height + {depth}"))

    def figure(self, number):
        head = f"value figure{number}(cell: Cell) gives number"
        if number < 3:
            return indented(head, self.walk())
        cells = self.cells("cell")
        figure = self.either(
            lambda: f"count({cells})",
            lambda: f"sum(position(one) for one in {cells})",
            lambda: f"position({self.pick(('first', 'last'))}({cells} + cell))",
            lambda: f"1 if {self.pick(('first', 'last', 'only'))}({cells}) == none else 0",
            lambda: f"position(({cells} + cell)[digest mod count({cells} + cell) + 1])",
            lambda: f"1 if any({cells}) else 0",
            lambda: f"1 if cell in {cells} else 0",
            lambda: f"1 if {self.pick(('any', 'all'))}({self.test('one', 'cell')} for one in {cells}) else 0",
            lambda: f"count({self.test('one', 'cell')} for one in {cells})",
            lambda: f"min(99, route_length({self.search('cell', 1)}, goal: {cells}))",
        )
        return [f"{head} = {figure}"]

    def walk(self):
        kinds = ("number", "0..99", *["0..3"] * self.may_fault)
        tallies = self.pick((["length += 1"], ["found += next"], ["found += next", "length += 1"], []))
        loop = indented(
            f"while next != none and {self.test('next', 'cell')}" + " and next != cell" * self.wraps,
            [*tallies, "next = beside(next, way)"],
        )
        return [
            "let total = 0",
            "let found: set of Cell = []",
            *indented(
                "for way in Way",
                [
                    f"let length: {self.pick(kinds)} = {self.below(2)}",
                    "let next = beside(cell, way)",
                    *loop,
                    "total = total * 2 + length + (0 if next == none else position(next))",
                ],
            ),
            "return total + sum(position(one) for one in found)",
        ]
