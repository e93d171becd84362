"""Checks of rules. A line with `#! CODE` must be reported under that code; no other may be."""

import re
from textwrap import dedent

import pytest
from scratch import game_file, write

from scenarist import pipeline

CONDITIONS = ("never-true", "always-true")
STATE = """
    table Ground: clear, forest, swamp
    field Side.gold: 0..20
    var booty: 0..60 by 10
    var ground: Ground = clear
    var leader: Side or none
    var calm: yes/no
    procedure stir:
      red.gold += 1
      booty += 10
      ground = forest
      leader = red
      calm = yes
"""


def assert_marked(path, codes):
    lines = enumerate(path.read_text().split("\n"), 1)
    marked = [(number, code) for number, line in lines for code in re.findall(r"#! ([\w-]+)", line)]
    found = [one for one in pipeline.lint(path) if one.code in codes or one.severity == "error"]
    assert sorted((one.place.line, one.code) for one in found) == sorted(marked), [
        one.message for one in found
    ]
    return found


def check(folder, body, *codes):
    return assert_marked(game_file(folder, dedent(STATE) + dedent(body)), codes)


def test_conditions_that_ranges_decide(tmp_path):
    found = check(
        tmp_path,
        """
        value a = red.gold > 20  #! never-true
        value b = red.gold >= 20
        value c = booty == 15  #! never-true
        value d = 0 <= red.gold  #! always-true
        value e = count(s in Side where s.gold > 3) < 0  #! never-true
        value f = ground == none  #! never-true
        value g = leader == none
        value h = red.gold + blue.gold > 40  #! never-true
        value i = red.gold - blue.gold < 0
        value j = red.gold mod 2 == 2  #! never-true
        value k = red.gold == red.gold  #! always-true
        value l = red.gold >= 0 and red.gold <= 3
        value m(n: 1..4) = n in 5..6  #! never-true
        procedure n:
          if roll(d6) > 6: stir()  #! never-true
          if roll(2d6) == 1: stir()  #! never-true
          if roll(d6) == roll(d6): stir()
          if roll(d6) == 1 and roll(d6) == 2: stir()
          let total = 0
          total += 1
          if total == 1: stir()
        """,
        *CONDITIONS,
    )
    assert found[0].message == "This is never true, since red.gold can only be 0 to 20."


def test_conditions_that_contradict(tmp_path):
    check(
        tmp_path,
        """
        const goal = 10
        value a = ground == forest and ground == swamp  #! never-true
        value b = ground != forest or ground != swamp  #! always-true
        value c = red.gold > goal and calm and red.gold < goal  #! never-true
        value d = red.gold > blue.gold and blue.gold > red.gold  #! never-true
        value e = red.gold > 3 and blue.gold < 3
        value f = calm and not calm  #! never-true
        value g = ground in [forest, swamp] and ground == clear  #! never-true
        value h = any(s.gold > 3 for s in Side) and any(s.gold < 3 for s in Side)
        value i = any(s.gold > 3 for s in Side) and not any(s.gold > 3 for s in Side)  #! never-true
        """,
        *CONDITIONS,
    )


def test_what_was_tested_holds_until_something_may_change_it(tmp_path):
    check(
        tmp_path,
        """
        procedure a:
          if red.gold > 3: stir()
          else if red.gold > 5: stir()  #! never-true
          else if red.gold <= 3: stir()
        procedure b:
          if calm: return
          if calm: log "Calm."  #! never-true
          stir()
          if calm: log "Calm."
        procedure c(n: number):
          if n > 1 and not calm:
            repeat 2:
              if calm: log "Calm."
              if n == 0: log "None."  #! never-true
              stir()
        procedure d(n: number):
          if n > 1:
            n -= 2
            if n == 0: stir()
        procedure stirs gives yes/no:
          stir()
          return yes
        procedure e:
          if not calm and stirs() and calm: log "It changed."
        rule r "R":
          after stir when calm:
            if not calm: log "Never."  #! never-true
        """,
        *CONDITIONS,
    )


def test_what_a_scenario_may_change_is_not_fixed(tmp_path):
    check(
        tmp_path,
        """
        option big: yes/no = no
        variant long "Longer"
        const most = 5
        var turn: 1..most
        var limit: 0..9 = most
        value allowed = no
        value pace = 2 if big else 3
        value a = big and calm
        value b = turn > 5 or red.gold > most * 10 or most == 4 or limit == 7
        value c = allowed or pace == 2 or long or count(Side) == 3
        procedure d:
          turn += 1
          let size = 2 if big else 3
          let boss = none if big else red
          if size == 2 or boss == none: stir()
          if big or calm: stir()
          else if long and turn == 2: stir()
        value e = turn == 0  #! never-true
        """,
        *CONDITIONS,
    )


def test_a_variable_that_nothing_changes(tmp_path):
    body = """
        var alarm: yes/no
        var bell: yes/no
        value a = alarm  #! never-true
        value b = bell
        variant loud "Loud":
          rule ring "It rings":
            before play: bell = yes
    """
    (found,) = check(tmp_path, body, *CONDITIONS)
    assert "nothing ever changes 'alarm'" in found.message
    write(tmp_path, 'scenario "S" extends "scratch"\nrule r "R":\n  before play: alarm = yes\n', "s.scn")
    check(tmp_path, body.replace("#! never-true", ""), *CONDITIONS)


def test_shadows_and_repeats(tmp_path):
    check(
        tmp_path,
        """
        value income(side: Side) = 1
        value wage(side: Side) = 1
        value may_buy(side: Side) = yes
        value may_sell(side: Side) = yes
        procedure pay(side: Side): nothing
        procedure tax(side: Side): nothing
        rule special "S":
          modify income(who) = 5 when who.gold > 5 and calm  #! shadowed
          modify wage(side) = 2 when side.gold > 3
          instead of pay(side) when side == red: stir()  #! shadowed
          instead of tax: stir()
          forbid may_buy(side) when side == red and calm  #! shadowed
          forbid may_sell(side) when side == red and calm
        rule general "G":
          modify income(side) = 2 when side.gold > 3
          modify wage(side) = 5 when side.gold > 5
          instead of pay: nothing
          instead of tax: proceed
          forbid may_buy(side) when side == red
        rule embargo "E":
          forbid may_sell(side) when side == red
        rule permit "P":
          allow may_sell despite embargo when booty > 0
          allow may_buy despite embargo  #! shadowed
          modify income + 1
          modify income + 1  #! said-twice
        rule embargo_again "E":  #! said-twice
          forbid may_sell(side) when side == red
        variant rich "Overrules on purpose":
          rule plenty "P":
            modify wage = 9
        """,
        "shadowed",
        "said-twice",
    )


def test_replacing_twice(tmp_path):
    for name in ("one", "two"):
        write(tmp_path, f'module "{name}"\nset toll = {len(name)}\n', f"{name}.scn")
    body = """
        use "one"
        use "two"  #! replaced-twice
        const toll = 1
        value pace = 1
        set pace = 2
        replace value pace = 3  #! replaced-twice
        variant slow "Slow": set pace = 0
    """
    write(tmp_path, 'game "Base"\nsides red, blue\nconst toll = 1\nprocedure play: draw "over"\n', "base.scn")
    text = 'scenario "S" extends "base"' + dedent(body).replace("const toll = 1\n", "")
    assert_marked(write(tmp_path, text), ["replaced-twice"])
    settled = text.replace('"two"  #! replaced-twice', '"two"') + "set toll = 4\n"
    assert_marked(write(tmp_path, settled), ["replaced-twice"])


def test_circles(tmp_path):
    check(
        tmp_path,
        """
        value a(side: Side) gives number = b(side) + 1
        value b(side: Side) gives number = 2
        value countdown(n: number) gives number = 0 if n < 1 else countdown(n - 1)
        value lent(side: Side) = 1
        value forever(n: number) gives number = forever(n + 1)  #! self-dependent
        procedure hit(side: Side): log "Hit."
        procedure heal: stir()
        procedure rest: heal()
        procedure spend: red.gold -= 1
        procedure turn(side: Side):
          if roll(d6) == 6: side wins "luck"
          turn(side_after(side))
        rule r "R":
          modify b(side) + a(side) when calm  #! self-dependent
          modify lent(side) + lent(blue) when side == red
          after hit(side) when side.gold > 3: hit(side)  #! trigger-cycle
          after hit(side) when side == red: hit(blue)
          after heal: rest()  #! trigger-cycle
          after spend when red.gold > 0: spend()
        """,
        "self-dependent",
        "trigger-cycle",
    )


def test_whenevers(tmp_path):
    check(
        tmp_path,
        """
        var thralls: set of Side
        var alarm: yes/no
        rule r "R":
          whenever ground == swamp: log "Wet."  #! endless-whenever
          whenever ground == clear: stir()
          whenever booty == 60: red wins "rich"
          whenever side in Side where side.gold > 10: side.gold += 1  #! endless-whenever
          whenever side in Side where side.gold == 7: side.gold += 1
          whenever side in thralls where side.gold > 1: thralls -= side
          whenever alarm: alarm = no
          whenever not alarm: alarm = yes  #! endless-whenever
        """,
        "endless-whenever",
    )


def test_roll_tables(tmp_path):
    found = check(
        tmp_path,
        """
        const short = [1, 1, 2, 2, 3]  #! missing-face
        const long = [1, 1, 2, 2, 3]  #! repeated-face
        const exact = [1, 1, 2, 2]
        table Omen(faces: list of 1..6 up to 6):
          | name | faces     |
          | good | [1, 2]    |
          | fair | [2, 3, 4] |  #! repeated-face #! missing-face
          | bad  | [6]       |
        procedure a:
          let die = roll(d6)
          log "{short[die]}"
          red.gold = long[roll(d4)] + exact[roll(d4)]
          log "{first(omen in Omen where die in omen.faces)}"
          if die <= 2: stir()  #! missing-face
          else if die in 4..5: stir()
          else if die == 6: stir()
          if die <= 2: stir()
          else if die <= 4: stir()
          else if die <= 6: stir()
          if die == 1: stir()
          else if die == 6: stir()
          if die == 1: stir()
          else if die == 1: stir()  #! repeated-face
          else: nothing
        procedure b:
          let die = roll(d6)
          if die >= 2: stir()
          if die >= 4: stir()
          if die == 6: stir()
          log "Done."
        """,
        "missing-face",
        "repeated-face",
        *CONDITIONS,
    )
    assert "A roll of 3 has no result." in [one.message for one in found]


def test_unused_names(tmp_path):
    write(tmp_path, 'test "T":\n  expect tested == 1\n', "scratch.test.scn")
    write(tmp_path, 'scenario "S" extends "scratch"\nvalue more = offered\n', "sequel.scn")
    write(tmp_path, 'game "Other"\nvalue more = spare\n', "other.scn")
    body = """
        const spare = 1  #! unused
        const tested = 1
        const offered = 1
        const shown = 1
        const only_set = 1  #! unused
        set only_set = 2
        const for_variant = 1
        option fog: yes/no = no  #! unused
        variant empty "Nothing"  #! unused
        variant full "Something":
          rule r "R":
            before play: log "{for_variant}"
        table Troop(cost: 1..8 = 1, pace: 1..3 = 1, title: text): goblin  #! unused
        window shop  #! unused
        action buy during shop: nothing
        value again(n: number) gives number = 0 if n < 1 else again(n - 1)  #! unused
        procedure hooked: nothing  #! unused
        rule hook "H":
          after hooked: nothing
        procedure play:
          let lost = 1  #! unused
          log "spare {shown} {goblin.cost}"  # spare
          draw "over"
    """
    assert_marked(game_file(tmp_path, body), ["unused"])


@pytest.mark.parametrize("header", ['module "Library"', 'scenario "S" extends "base"'])
def test_libraries_and_base_games_are_not_blamed(tmp_path, header):
    base = 'game "B"\nsides red, blue\nvalue idle(n: 1..3) = n > 5\nprocedure play: draw "over"\n'
    write(tmp_path, base, "base.scn")
    offer = "const offered = 1\n" * header.startswith("module")
    assert_marked(write(tmp_path, f"{header}\n{offer}"), ["unused", *CONDITIONS])


def test_a_counter_that_never_moves_is_found_beside_a_constant_but_not_an_option(tmp_path):
    body = """
        const last_round = 12
        option target: 0..9 = 3
        var round: 0..12
        procedure play:
          if round == last_round: red wins "time"  #! never-true
          if round == target: blue wins "target"
          draw "over"
    """
    (found,) = assert_marked(game_file(tmp_path, body), CONDITIONS)
    assert "nothing ever changes 'round'" in found.message


def test_only_the_authors_own_tests_are_judged(tmp_path):
    """The checker adds tests for a row that stands for a place, for a `decide` and for a table of results."""
    check(
        tmp_path,
        """
        table Town: ash, elm
        table Inn: bell
        field Inn.town: Town = ash, implied
        var capital: Town or none
        value a(inn: Inn) = inn != capital
        value b(inn: Inn) = inn == capital and inn != capital  #! never-true
        value c = red.gold not in 0..20  #! never-true
        value d = not (red.gold > 20)  #! always-true
        procedure play:
          capital = elm
          if red.gold > 3:
            red chooses bid in 1..3
        rule r "R":
          decide bid for [blue] when red.gold <= 3
          decide bid for red when red.gold > 30  #! never-true
        strategy:
          choose bid when blue.gold < 0  #! never-true
        victory:
          after play when booty > 0, by booty:
            0..60: draw "over"
        """,
        *CONDITIONS,
    )


def test_an_end_of_a_range_that_a_constant_gives_is_open(tmp_path):
    check(
        tmp_path,
        """
        const most = 5
        var turn: 1..most
        value purse = red.gold
        value declared gives 0..20 = red.gold
        procedure tick: turn += 1
        value a = turn + red.gold < 1  #! never-true
        value b = turn + red.gold > 25
        value c = red.gold - turn > 19  #! never-true
        value d = red.gold - turn < -5
        value e = purse > 20
        value f = declared > 20  #! never-true
        value g = red.gold * 2 > 40  #! never-true
        value h = red.gold * most > 100
        value i = count(Side) + 1 < 1  #! never-true
        value j = red.gold mod most == 5
        """,
        *CONDITIONS,
    )


def test_a_chain_that_ends_in_else_nothing_means_it(tmp_path):
    check(
        tmp_path,
        """
        procedure a:
          let die = roll(d6)
          if die <= 4: stir()
          else if die == 6: stir()
          else:  # a five
            nothing
          if die <= 4: stir()  #! missing-face
          else if die == 6: nothing
          if die <= 4: stir()
          else if die == 6:
            if calm: stir()
            else: nothing
          else: red wins "five"
        """,
        "missing-face",
    )
