"""Each pass alone: a game's text in, and out the paragraphs of the tree that the pass has changed."""

from textwrap import dedent

import pytest
from scratch import game_file, write

from scenarist import pipeline
from scenarist.analysis.effects import Analysis, roots
from scenarist.front.sources import Files
from scenarist.language.program import Mode
from scenarist.passes.printer import printed
from scenarist.passes.sequence import PASSES, Optimization

WORLD = """
table Town(height: 0..3 = 1): hill, vale
piece Block up to 9:
  owner: Side
  at: Town or none
var gold: 0..99 = 0
window main
"""
BOARD = """
grid Cell(x: 1..9)
field Cell.holder: Side or none
field Cell.flag: yes/no
"""
BOT = 'bot "Test"\nplan:\n  prefer climb(town): 5 times town.height\n'
DEAR = """
value pairs(side: Side) = count(a in Block where any(b in Block where b.at == a.at and b.owner != side))
"""


def changes(folder, text, *names):
    """What the last of these passes adds or alters, or the first lines of what `prune` drops."""
    path = game_file(folder, WORLD + dedent(text))
    bots = [str(write(folder, BOT, "bot.scn"))] * ("plan" in names)
    _, program = pipeline.checked(path, Files(), pipeline.seating(pipeline.AS_WRITTEN, bots))
    for name in names:
        step, before = PASSES[name], printed(program).strip().split("\n\n")
        facts = [Analysis(program, roots(program, Mode()))] if isinstance(step, Optimization) else []
        program = step.change(program, *facts)
    after = printed(program).strip().split("\n\n")
    if names[-1] == "prune":
        return "\n".join(paragraph.split("\n")[0] for paragraph in before if paragraph not in after)
    return "\n".join(paragraph for paragraph in after if paragraph not in before)


CASES = {
    "plan adds its points to a line's first rank": (
        """
        action climb(town: Town) during main: nothing
        procedure play: offer main to red
        strategy:
          choose climb(town): prefer highest gold
        """,
        "prefer climb given not(planned(slot: 0)) by plan for climb(town, 3, gold * 1000)",
    ),
    "fold works out constants and empties dead branches": (
        """
        const bonus = 2
        procedure play:
          if bonus > 1: gold = bonus * 3
          else: gold = 1
        """,
        """
        procedure play:
          if yes:
            gold = 6
        """,
    ),
    "blame finds the last of the scenario's rules that applies": (
        """
        value price(town: Town) = 1
        rule dear "Dearer": modify price(town) + 1 when gold > 0
        procedure play: refuse "Too dear." about price(hill) advising "Wait."
        """,
        """
        procedure play:
          refuse("Too dear.", blame(price'2(hill), price(hill)))
        value price'2(town: Town) gives 0..1:
          if gold > 0:
            return 1
          return 0
        """,
    ),
    "mask marks the text that may tell a secret": (
        """
        var plan: 0..9, seen by red
        procedure play: log "{gold} and {plan + 1}"
        """,
        """
        procedure play:
          log(text(gold, " and ", masked(plan + 1)))
        """,
    ),
    "follow notes what each seat knows": (
        """
        var plan: 0..9, seen by red
        procedure play:
          let die = roll(d6)
          gold = roll(d6)
          if die > 3: plan = die
        """,
        """
        procedure play:
          remembering die:
            let die = roll(1, 6)
            note stored(target: die, operator: "=", value: untold(1, 6), is_shown: true)
            let result = roll(1, 6)
            gold = result
            let veils = veils()
            let doubters = doubters(die [whole] > 3)
            note blurred(seats: doubters, cells: [plan], veils: true)
            if die [whole] > 3:
              note stored(target: plan, operator: "=", value: die [whole], is_shown: true)
              plan = die
            note unveiled(before: veils)
        """,
    ),
    "forget guards the local names that strategies read": (
        """
        procedure play:
          let die = roll(d6)
          red chooses n in 1..die saying "bid"
        strategy "Bold":
          choose n when n == die
        """,
        """
        procedure play:
          let die = roll(1, 6)
          let chooser = red
          let n = 0
          if chooser chooses n in range(1, die) saying "bid":
            prefer when n == die [guarded] [whole]
            n = n
          else:
            fault(problem: no-option)
        """,
    ),
    "tally counts rules and samples tracks": (
        """
        value price = 1
        procedure buy: gold -= price
        rule dear "Dearer":
          modify price + 1 when gold > 0
          after buy: gold += 1
        track wealth after buy: gold
        """,
        """
        value price gives number:
          return 1
          rule dear: + 1 when gold > 0 and applied(counter: 0, inside: price)
        procedure buy:
          gold -= price()
          rule dear: after:
            ran(counter: 0)
            gold += 1
          after:
            sample(gold, track: 0)
            sample(track: 0)
        """,
    ),
    "trace tells of each rule and of what it changes": (
        """
        procedure buy: nothing
        rule gift "A gift":
          after buy: gold += 1
        """,
        """
        procedure buy:
          rule gift: after:
            trace(text("[rule gift: after buy]"))
            section:
              gold += 1
              trace(text("[  gold", " is now ", gold, "]"))
        """,
    ),
    "sight gives a strategy guarded twins of values": (
        """
        field Side.card: 0..3 = 0, seen by it
        value strong(side: Side) = side.card > 1
        action bet during main: gold += 1
        strategy "Bet on a good card":
          choose bet when strong(me)
        """,
        """
        value strong'2(side: Side) gives yes or no:
          return side.card [guarded] > 1
        prefer bet when strong'2(me)
        """,
    ),
    "weave builds hooks and modifiers into their routines": (
        """
        value price = 1
        procedure buy: gold = price
        rule dear "Dearer":
          modify price + 1 when gold > 0
          forbid buy when gold > 9
          after buy: gold += 1
        """,
        """
        value price gives number:
          let price = 1
          if gold > 0:
            price += 1
          return price as number
        procedure buy:
          if gold > 9:
            return
          buy'2()
          if yes:
            section:
              gold += 1
        procedure buy'2:
          gold = price() as 0..99
        """,
    ),
    "prune drops what is never run": (
        """
        value used = gold + 1
        value unused = gold + 2
        procedure play: gold = used
        """,
        """
        value unused gives 2..101:
        value may_pass(side: Side, window: Window) gives yes or no:
        value side_after(side: Side) gives Side:
        value side_before(side: Side) gives Side:
        procedure settle: nothing
        """,
    ),
    "fuse marks only what cannot fault": (
        """
        value safe = b in Block where b.at != none and b.at.height > 1
        value risky = b in Block where b.owner == red and b.at.height > 1
        value unreached = b in Block where b.owner == red
        procedure play:
          gold = count(safe) + count(risky)
          red chooses town in Town
        """,
        """
        value safe gives set of Block [harmless]:
          return b in Block where b.at != none and b.at.height > 1 [harmless]
        procedure play:
          gold = count(safe()) + count(risky())
          let chooser = red
          let town = none
          if chooser chooses town in Town saying text("choose ", town, " as the town") [unlisted]:
            town = town
          else:
            fault(problem: no-option)
        """,
    ),
    "sight, fuse follows figures into a formula, and drops a guard after a test of sight": (
        """
        field Side.card: 0..3 = 0, seen by it
        value double(n: number) gives number = 2 * n
        value low = b in Block where double(gold) > 9
        value vast = b in Block where double(gold * 9000000) > 9
        value strong(side: Side) = viewer sees side.card and side.card > 1 or side.card == 0
        action bet during main: gold = count(low) + count(vast)
        procedure play: offer main to red
        strategy "Bet on a good card":
          choose bet when strong(me)
        """,
        """
        value low gives set of Block [harmless]:
          return b in Block where double(gold) > 9 [harmless]
        value who sees Side.card(it: Side) gives set of Side [harmless]:
          return single(it)
        value strong'2(side: Side) gives yes or no:
          return (sees(viewer(), side.card) and side.card > 1) or (side.card [guarded] == 0)
        """,
    ),
    "index alone answers only a first test": (
        """
        value first_test = count(b in Block where red == b.owner and b.at != none)
        value second_test = count(b in Block where b.at != none and b.owner == red)
        value small_table = count(side in Side where side.player == red)
        procedure play: gold = first_test + second_test + small_table
        """,
        """
        value first_test gives 0..25:
          return count(b in Block where red == b.owner and b.at != none [index Block.owner])
        index Block.owner
        """,
    ),
    "fuse, index skips harmless tests but no other": (
        """
        value after_harmless = count(b in Block where b.at != none and b.owner == red)
        value after_risky = count(b in Block where b.at.height > 1 and b.owner == red)
        procedure play: gold = after_harmless + after_risky
        """,
        """
        value after_harmless gives 0..25:
          return count(b in Block where b.at != none and b.owner == red [index Block.owner] [harmless])
        index Block.owner
        """,
    ),
    "tabulate keeps what is heavy and reads nothing changeable": (
        """
        value higher(town: Town) = count(other in Town where other.height > town.height)
        value richer(town: Town) = count(other in Town where other.height > gold)
        value light(town: Town) = town.height
        procedure play: gold = higher(hill) + richer(hill) + light(hill)
        """,
        """
        value higher(town: Town) gives 0..2 [tabulated]:
          return count(other in Town where other.height > town.height)
        """,
    ),
    "tabulate, precompute fills a table unless a case faults": (
        """
        value higher(town: Town) = count(other in Town where other.height > town.height)
        value risky(town: Town) = count(other in Town where 9 / (other.height - town.height) > 1)
        procedure play: gold = higher(hill) + risky(hill)
        """,
        """
        value higher(town: Town) gives 0..2:
          return listed(town) [of 3]
        """,
    ),
    "fuse, sift takes tests in order, and one that may fault stays behind the others": (
        BOARD
        + dedent("""
        value some(a: Cell) = c in Cell where c.holder != a.holder and c.x < gold and c.flag and c.x != 2
        value risky(a: Cell) = c in Cell where c.flag and c.holder == side_after(a.holder)
        procedure play:
          Cell(1).flag = any(some(Cell(2))) or any(risky(Cell(3)))
          gold += 1
          Cell(1).holder = red
        """),
        """
        value some(a: Cell) gives set of Cell [harmless]:
          return c in sift(sift(without(Cell, (row in Cell where row.holder == a.holder \
[index Cell.holder])), listed((gold max 0) min 10) [of 11]) [harmless], {cell_1, cell_3, cell_4, cell_5, \
cell_6, cell_7, cell_8, cell_9}) [harmless] where c.flag [harmless]
        index Cell.holder
        """,
    ),
    "ray ends a walk that only counts, and leaves one that does more": (
        BOARD
        + dedent("""
        value run(from: Cell) gives number:
          let length = 0
          let next = Cell(from.x)
          while next != none and next.holder == red:
            length += 1
            next = Cell(next.x + 1)
          while next != none and next.holder == blue:
            length += next.x
            next = Cell(next.x + 1)
          return length
        procedure play:
          Cell(1).holder = red
          gold = run(Cell(1))
        """),
        """
        value run(from: Cell) gives number:
          let length = 0
          let next = lookup(from.x)
          section:
            let stops = without(listed(next) [of 10], sift(listed(next) [of 10], (row in Cell where \
row.holder == red [index Cell.holder])) [harmless])
            let end = first(stops) if yes else last(stops)
            length += (listed(next) [of 10] - listed(end) [of 10]) min (1000000001 - length)
            next = end
          loop:
            if next != none and next.holder == blue: nothing
            else:
              break
            length += next.x
            next = lookup(next.x + 1)
          return length
        index Cell.holder
        """,
    ),
    "fuse, adjoin steps to places, unless a test of the game hangs on the way or may fault": (
        BOARD
        + dedent("""
        table Way: left, right
        value beside(a: Cell, way: Way) = Cell(a.x - 1) if way == left else Cell(a.x + 1)
        value open(a: Cell) = reachable(from: a, to: beside(here, way),
          step: way in Way where beside(here, way) != none and beside(here, way).flag)
        value one_way(a: Cell) = reachable(from: a, to: beside(here, way),
          step: way in Way where way == left or here.flag)
        value risky(a: Cell) = reachable(from: a, to: beside(here, way),
          step: way in Way where beside(here, way).flag)
        procedure play:
          Cell(1).flag = yes
          gold = count(open(Cell(2)) + one_way(Cell(2)) + risky(Cell(2)))
        """),
        """
        value open(a: Cell) gives set of Cell [harmless]:
          return search here from single(a) by next in (next in listed(here) [of 10] where next.flag \
[harmless]) to next [harmless]
        """,
    ),
    "sift, flood shifts a set where steps are regular": (
        BOARD
        + dedent("""
        value beside(a: Cell) gives set of Cell:
          let both: set of Cell = []
          return both + Cell(a.x - 1) + Cell(a.x + 1)
        procedure play:
          Cell(1).holder = red
          gold = count(reachable(from: Cell(2), step: c in beside(here) where c.holder == none))
        """),
        """
        procedure play:
          lookup(1).holder = red
          gold = count(flood latest from single(lookup(2)) to sift(shifted(latest) [by -1, 1], (row in \
Cell where row.holder == none [index Cell.holder])) [harmless])
        """,
    ),
    "cache leaves out what is read only just after a write, and what is cheap and changes in every turn": (
        DEAR
        + dedent("""
        value rivals(side: Side) = count(a in Block where any(b in Block where b.at == a.at))
        value worth = gold * 2 + gold * 3 + gold * 4 + gold * 5
        procedure turn:
          let block = new Block(owner: red)
          red chooses town in Town
          block.at = town
          gold = pairs(red) + rivals(red) + rivals(blue) + worth
        procedure play:
          repeat 3: turn()
        """),
        """
        value rivals(side: Side) gives 0..25 [cached in 3]:
          return count(a in Block where any(b in Block where b.at == a.at))
        """,
    ),
    "fuse, chart keeps a harmless search between two places": (
        """
        value way(a: Town, b: Town) = route_length(from: a, goal: b, step: to in Town where to.height < gold)
        value risky(a: Town, b: Town) = route_length(from: a, goal: b, step: to in Town where 9 / gold > 1)
        value to_any(a: Town) = route_length(from: a, goal: Town, step: to in Town where to.height < gold)
        procedure play: gold = way(hill, vale) + risky(hill, vale) + to_any(hill)
        """,
        """
        value way(a: Town, b: Town) gives 0..1000000:
          return search here from single(a) by to in (to in Town where to.height < gold [harmless]) to to \
until single(b) [harmless] [charted in 1]
        """,
    ),
    "cache keeps only what is dear, once play keeps changing it": (
        DEAR
        + dedent("""
        value cheap = count(Block)
        procedure play:
          while yes:
            red chooses town in Town
            new Block(owner: red, at: town)
            gold = pairs(red) + cheap
        """),
        """
        value pairs(side: Side) gives 0..25 [cached in 3]:
          return count(a in Block where any(b in Block where b.at == a.at and b.owner != side))
        """,
    ),
    "inline takes small values, but not large or recursive ones": (
        DEAR
        + dedent("""
        value small = gold + 1
        value steps(n: 0..9) gives number = 0 if n == 0 else steps(n - 1)
        value large = count(a in Block where pairs(a.owner) > pairs(red) - pairs(blue))
        procedure play: gold = small + large + steps(1)
        """),
        """
        value small gives 1..100 [inlined]:
          return gold + 1
        value pairs(side: Side) gives 0..25 [inlined]:
          return count(a in Block where any(b in Block where b.at == a.at and b.owner != side))
        """,
    ),
    "tabulate, inline leaves a tabulated value alone": (
        """
        value higher(town: Town) = count(other in Town where other.height > town.height)
        value twice(town: Town) = higher(town) * gold
        procedure play: gold = twice(hill)
        """,
        """
        value twice(town: Town) gives 0..198 [inlined]:
          return higher(town) * gold
        """,
    ),
    "suppose calls quiet twins": (
        """
        procedure earn:
          gold += 1
          log "Earned."
        victory:
          after earn: red wins "rich" when gold > 9
        procedure play: gold = gold supposing earn()
        """,
        """
        procedure play:
          gold = gold supposing earn'2()
        procedure earn'2:
          gold += 1
          if no: nothing
        """,
    ),
    "fuse, defer puts off dear tests, unless one may fault": (
        DEAR
        + dedent("""
        action join(b in Block where b.at != none and pairs(red) > 0) during main: nothing
        action climb(b in Block where b.at.height > 0 and pairs(b.owner) > 0) during main: nothing
        procedure play: offer main to red
        """),
        """
        offer join during main:
          b from b in (b in Block where b.at != none [harmless]) where pairs(red) > 0 [harmless] [deferred]
          saying text("join", " ", b)
        """,
    ),
}


def passes_of(case):
    return [word.strip(",") for word in case.split()[: 1 + case.split()[0].endswith(",")]]


@pytest.mark.parametrize("case", CASES)
def test_a_pass_changes_just_this(tmp_path, case):
    text, expected = CASES[case]
    assert changes(tmp_path, text, *passes_of(case)) == dedent(expected).strip()


def test_every_pass_has_a_case():
    assert {passes_of(case)[-1] for case in CASES} == set(PASSES)
