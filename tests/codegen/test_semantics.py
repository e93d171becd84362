"""Both engines share any error of lowering, so these compare it with plain Python."""

import heapq
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scratch import game_file

from scenarist.runtime.engines import ENGINES
from scenarist.tools.tester.suite import run_tests

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def failures(path, engine):
    verdict = run_tests(path, engine=engine)
    assert verdict.tests
    return [
        (test.name, test.failure.place.line, test.failure.message) for test in verdict.tests if test.failure
    ]


def holds(declarations, steps):
    body = declarations + '\ntest "generated":\n' + "".join(f"  {step}\n" for step in steps)
    with TemporaryDirectory() as folder:
        path = game_file(Path(folder), body)
        assert [failures(path, engine) for engine in ENGINES] == [[], []], body


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("games/*.scn")), ids=lambda path: path.stem
)
def test_games_written_to_test_the_language(path, engine):
    assert failures(path, engine) == []


def combined(parts):
    (left, a), sign, (right, b) = parts
    if sign in ("min", "max"):
        return f"{sign}({left}, {right})", {"min": min, "max": max}[sign](a, b)
    if (sign in ("/", "mod") and b == 0) or (sign == "*" and abs(a * b) > 10**6):
        sign = "-"
    results = {"+": a + b, "-": a - b, "*": a * b, "/": a // (b or 1), "mod": a % (b or 1)}
    return f"({left} {sign} {right})", results[sign]


VARIABLES = {"small": 3, "below": -7, "wide": 40000, "byte": 200}
figures = st.recursive(
    st.sampled_from(list(VARIABLES.items())) | st.integers(-9, 9).map(lambda n: (f"({n})", n)),
    lambda inner: st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "mod", "min", "max"]), inner).map(
        combined
    ),
    max_leaves=8,
)


@quick
@given(st.lists(figures, min_size=10, max_size=10))
def test_arithmetic(cases):
    declared = "var small: 0..5\nvar below: -9..9\nvar wide: number\nvar byte: 0..255"
    steps = [f"{name} = {value}" for name, value in VARIABLES.items()]
    holds(declared, steps + [f"expect {text} == {value}" for text, value in cases])


def rows(numbers):
    return f"[{', '.join(f'r{n}' for n in numbers)}]"


@quick
@given(st.sampled_from([5, 63, 64, 65, 330]), st.data())
def test_sets_and_lists(size, data):
    members = st.lists(st.integers(1, size) | st.integers(size - 2, size), min_size=1, max_size=8)
    a, b = data.draw(members), data.draw(members)
    rest = list(a)
    for item in b:
        if item in rest:
            rest.remove(item)
    ordered, best = sorted(set(a)), max(n % 3 for n in a)
    place = data.draw(st.integers(1, len(ordered)))
    holds(
        f"table T: {', '.join(f'r{n}' for n in range(1, size + 1))}\n"
        "var s: set of T\nvar t: set of T\nvar l: list of T up to 16\nvar m: list of T up to 16",
        [
            *(f"{name} = {rows(items)}" for name, items in zip("stlm", (a, b, a, b), strict=True)),
            f"expect s + t == {rows(a + b)} and s - t == {rows(set(a) - set(b))}",
            f"expect l + m == {rows(a + b)} and l - m == {rows(rest)}",
            f"expect count(s) == {len(ordered)} and s[{place}] == r{ordered[place - 1]}",
            f"expect first(s) == r{min(a)} and last(l) == r{a[-1]}",
            f"expect position(r{a[-1]}, l) == {a.index(a[-1]) + 1}",
            f"expect sum(position(x) for x in l where x in t) == {sum(n for n in a if n in b)}",
            f"expect (x in l ordered by position(x) mod 3) == {rows(sorted(a, key=lambda n: n % 3))}",
            f"expect (x in l preferring highest position(x) mod 3) == {rows(n for n in a if n % 3 == best)}",
            f"expect all(x in m for x in l) == {'yes' if set(a) <= set(b) else 'no'}",
            "l += l",
            f"expect take(l) == r{a[0]} and l == {rows((a + a)[1:])}",
        ],
    )


def cheapest(costs, width):
    best, pending = {}, [(0, 0)]
    while pending:
        spent, here = heapq.heappop(pending)
        if here not in best:
            best[here] = spent
            for there, cost in enumerate(costs):
                if cost and abs(there % width - here % width) + abs(there // width - here // width) == 1:
                    heapq.heappush(pending, (spent + cost, there))
    return best


@quick
@given(st.lists(st.integers(0, 5), min_size=20, max_size=20), st.integers(0, 9))
def test_searches(costs, budget):
    step = "step: c in Cell where c.cost > 0 and abs(c.x - here.x) + abs(c.y - here.y) == 1"
    steps = [f"Cell[{n}].cost = {cost}" for n, cost in enumerate(costs, 1)]
    for costing, best in (
        (", cost: c.cost", cheapest(costs, 5)),
        ("", cheapest([c and 1 for c in costs], 5)),
    ):
        near = ", ".join(f"Cell[{n + 1}]" for n, spent in best.items() if spent <= budget)
        least = min(best.get(goal, 1_000_000) for goal in (4, 19))
        steps.append(f"expect reachable(from: a1, {step}{costing}, within: {budget}) == [{near}]")
        steps.append(f"expect route_length(from: a1, goal: [e1, e4], {step}{costing}) == {least}")
    holds("grid Cell(x: 1..5, y: 1..4)\nfield Cell.cost: 0..5", steps)
