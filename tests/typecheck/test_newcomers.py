"""What a newcomer writes out of habit gets a hint, and what the hint says to write compiles."""

import pytest
from scratch import errors, game_file, write

from scenarist import pipeline
from scenarist.tools.tester import suite

BOX = """\
field Side.gold: 0..20
table Card(cost: 1..3): ace, king
var deck: list of Card up to 9
"""

# What was written, the word that is pointed at, a part of the hint, and the mended line.
STEPS = [
    ("if yes: nothing\nelif no: nothing", "elif", "'else if'", "if yes: nothing\nelse if no: nothing"),
    ("if yes: nothing\notherwise: nothing", "otherwise", "write 'else'", "if yes: nothing\nelse: nothing"),
    ("for each side in Side: nothing", "each", "for side in", "for side in Side: nothing"),
    ("for n from 1 to 3: nothing", "from", "for n in 1..3", "for n in 1..3: nothing"),
    ("repeat 3 times: nothing", "times", "repeat 3:", "repeat 3: nothing"),
    ("repeat until red.gold > 3: nothing", "until", "while not", "while not red.gold > 3: nothing"),
    ("if yes then nothing", "then", "':'", "if yes: nothing"),
    ("var n = 0", "var", "let n =", "let n = 0"),
    ("n = 0", "n", "let n =", "let n = 0"),
    ("gold = 0", "gold", "side.gold", "red.gold = 0"),
    ("set red.gold = 1", "set", "red.gold = ", "red.gold = 1"),
    ("red.gold++", "+", "red.gold += 1", "red.gold += 1"),
    ("red.gold *= 2", "*", "red.gold = red.gold *", "red.gold = red.gold * 2"),
    ("red's gold += 1", "'", "red.gold", "red.gold += 1"),
    ("deck.add(ace)", "(", "deck += ace", "deck += ace"),
    ("deck.remove(ace)", "(", "deck -= ace", "deck -= ace"),
    ("shuffle(deck)", "shuffle", "no brackets", "shuffle deck"),
    ("red chooses card from deck", "from", "card in", "red chooses card in deck"),
    ("red chooses a card in deck", "a ", "chooses card in", "red chooses card in deck"),
    ("red chooses one of deck as card", "of", "chooses card in", "red chooses card in deck"),
    (
        "let o = s in Side ordered by highest s.gold",
        "s.gold",
        "by -side",
        "let o = s in Side ordered by -s.gold",
    ),
    (
        "let o = s in Side ordered by lowest s.gold",
        "s.gold",
        "Leave out",
        "let o = s in Side ordered by s.gold",
    ),
    (
        "let o = s in Side ordered by s.gold, then s",
        ",",
        "tie-break first",
        "let o = s in (t in Side ordered by t) ordered by s.gold",
    ),
    (
        "if [ace, ace] in deck: nothing",
        "[",
        "not any(wanted - held)",
        "if not any([ace, ace] - deck): nothing",
    ),
    (
        "red.gold = count(ace in deck)",
        "ace",
        "where card == ace",
        "red.gold = count(c in deck where c == ace)",
    ),
    ("deck += 3 * ace", "ace", "ace for copy in 1..3", "deck += (ace for copy in 1..3)"),
    ("let c = ace\nc += 1", "c", "Card[position(c) + 1]", "let c = ace\nc = Card[position(c) + 1]"),
    ('red loses "broke"', "loses", "(everyone - red) win", '(everyone - red) win "broke"'),
    ('everyone - red win "left"', "-", "(everyone - red) win", '(everyone - red) win "left"'),
    ("red.gold = d6", "d6", "roll(d6)", "red.gold = roll(d6)"),
    ("red.gold = roll 2d6", "2d6", "roll(2d6)", "red.gold = roll(2d6)"),
    ("red.gold = len(deck)", "len", "count(", "red.gold = count(deck)"),
    ("red.gold = deck.size", "deck", "count(deck)", "red.gold = count(deck)"),
    ("let n = sum(deck.cost)", "deck", "one.cost for one in deck", "let n = sum(one.cost for one in deck)"),
    ("let top = deck[0]", "0", "position 1", "let top = deck[1]"),
    ("let n = red.gold % 2", "%", "'mod'", "let n = red.gold mod 2"),
    ("if deck is empty: nothing", "is", "not any(deck)", "if not any(deck): nothing"),
    ("if red.gold is 3: nothing", "is", "'=='", "if red.gold == 3: nothing"),
    ("if red.gold is not 3: nothing", "is", "'!='", "if red.gold != 3: nothing"),
    ("if yes && no: nothing", "&", "'and'", "if yes and no: nothing"),
    ("if yes || no: nothing", "|", "'or'", "if yes or no: nothing"),
    ("if !yes: nothing", "!", "'not'", "if not yes: nothing"),
    ("if red.gold == 1 or 2: nothing", "2", "red.gold in [1, 2]", "if red.gold in [1, 2]: nothing"),
    ("let b = 1 < red.gold < 5", "< 5", "red.gold and red.gold <", "let b = 1 < red.gold and red.gold < 5"),
    ("if red.gold => 3: nothing", "=>", "'>='", "if red.gold >= 3: nothing"),
    ("if red.gold <> 3: nothing", ">", "'!='", "if red.gold != 3: nothing"),
    ("let n = if yes then 2 else 3", "if", "2 if CONDITION else 3", "let n = 2 if yes else 3"),
    ("let n = 2 x 3", "x", "*", "let n = 2 * 3"),
    ("let n = highest s.gold for s in Side", "highest", "max(", "let n = max(s.gold for s in Side)"),
    ("red draws ace", "draws", "take(deck)", "take(deck)"),
    ("end game", "end", 'draw "label"', 'draw "label"'),
    ("for side in Side: continue", "continue", "'skip'", "for side in Side: skip"),
    ('log "gold: " + red.gold', '"gold', "in braces", 'log "gold: {red.gold}"'),
]
RICHEST = "side in Side preferring highest side.gold"
BUY = "window w\naction buy(card: Card) during w: nothing\n"
TACTIC = BUY + "strategy:\n  choose buy(card): prefer highest card.cost"
RULE = BUY + 'rule r "x":\n  after buy: red.gold += 1'
DECLARATIONS = [
    (TACTIC.replace("choose ", ""), "buy", "choose buy(", TACTIC),
    (TACTIC.replace(": prefer", " prefer"), "prefer", "colon", TACTIC),
    (TACTIC.replace("choose buy(card): ", ""), "prefer", "what is chosen", TACTIC),
    (TACTIC.replace("highest", "most"), "most", "'highest'", TACTIC),
    (RULE.replace("rule r", "rule"), '"x"', "name first", RULE),
    (RULE.replace("after buy", "after w"), "w", "a window", RULE),
    (RULE.replace("after buy: red.gold += 1", "modify gold + 1"), "gold", "a field", RULE),
    (RULE.replace("after buy", "when red.gold < 3"), "when", "'whenever", RULE),
    (BUY + "procedure go: offer buy to red", "buy", "'during'", BUY + "procedure go: offer w to red"),
    (BUY.replace("w: ", "w when yes: "), "when", "require", BUY.replace("nothing", "require yes")),
    ("const best = ace, king", ",", "[ace, king]", "const best = [ace, king]"),
    ("table Suit = hearts, spades", "=", "table Suit:", "table Suit: hearts, spades"),
    ("var turn = 0", "turn", "var turn: 0..20", "var turn: 0..20"),
    ("var done: bool", "bool", "yes/no", "var done: yes/no"),
    ("var n: 1-6", "6", "1..6", "var n: 1..6"),
    ("var n: 1 to 6", "to", "1..6", "var n: 1..6"),
    ("const most: 3", "3", "const most = 3", "const most = 3"),
    ("option n = 3", "n = 3", "option n: 1..5", "option n: 1..5 = 3"),
    ("field fame: 0..3", ":", "field Side.fame", "field Side.fame: 0..3"),
    ("piece Pawn:\n  owner: Side", ":", "piece Pawn up to", "piece Pawn up to 20:\n  owner: Side"),
    ("procedure pay(side): nothing", "side", "side: Side", "procedure pay(side: Side): nothing"),
    ("action buy: nothing", ":", "during turn", "window turn\naction buy during turn: nothing"),
    ("use dice", "dice", 'use "dice"', 'use "dice"'),
    ("table Pet:\n  | name |\n  | Big Dog |", "Big Dog", "Big_Dog", "table Pet:\n  | name |\n  | Big_Dog |"),
    ('rule tax "x":\n  red.gold = 0', ".", "'after NAME:'", 'rule tax "x":\n  after play: red.gold = 0'),
    ('victory:\n  red wins "x"', "red", "'whenever:'", 'victory:\n  whenever: red wins "x"'),
    (
        'victory:\n  whenever: red wins "x" if yes',
        "if",
        "'when'",
        'victory:\n  whenever: red wins "x" when yes',
    ),
    (
        f'victory:\n  after play:\n    {RICHEST} wins "x"',
        "in Side",
        f"({RICHEST}) wins",
        f'victory:\n  after play:\n    ({RICHEST}) wins "x"',
    ),
]


def in_a_procedure(steps):
    return "procedure go:\n  " + steps.replace("\n", "\n  ")


CASES = DECLARATIONS + [(in_a_procedure(bad), *told, in_a_procedure(good)) for bad, *told, good in STEPS]


@pytest.mark.parametrize(("written", "blamed", "hint", "mended"), CASES, ids=[case[0] for case in CASES])
def test_a_habit_is_met_with_the_way_to_say_it(tmp_path, written, blamed, hint, mended):
    found = errors(tmp_path, BOX + written)[0]
    assert hint in found.hint
    assert found.place.excerpt[found.place.column - 1 :].startswith(blamed)
    assert errors(tmp_path, BOX + mended) == []


def test_a_failed_answer_says_what_to_look_at(tmp_path):
    tests = """
procedure play: offer w to red
window w
action bid(n: 1..3) during w: nothing
test "not started":
  red chooses bid(1)
  expect yes
test "too high":
  play()
  red chooses bid(4)
  expect yes
"""
    early, high = (test.failure.hint for test in suite.run_tests(game_file(tmp_path, tests)).tests)
    assert "Call play()" in early
    assert "'require' lines" in high


PACK = """\
game "Pack"
sides red, blue
table Beast: Sea_wolf, Bear
table Den(beast: Beast, guards: 0..9): rows from "dens.csv"
procedure play: draw "over"
check guarded "Every sea wolf's den has a guard":
  for den in Den where den.beast == Sea_wolf and den.guards == 0:
    warn "{den} has no guard." about den.guards advising "Give it one."
"""


def dens(folder, rows):
    write(folder, "name,beast,guards\n" + rows, "dens.csv")
    return [one for one in pipeline.lint(write(folder, PACK)) if one.code != "unused"]


def test_a_check_warns_about_a_row_of_a_spreadsheet(tmp_path):
    (found,) = dens(tmp_path, "cave,Bear,0\ncove,Sea_wolf,0\n")
    assert (found.code, found.place.excerpt, found.place.line) == ("check-guarded", "cove,Sea_wolf,0", 3)


def test_a_spreadsheet_may_name_a_row_as_the_log_shows_it(tmp_path):
    assert [one.message for one in dens(tmp_path, "cove,Sea Wolf,0\n")] == ["Cove has no guard."]
    assert [one.hint for one in dens(tmp_path, "cove,Sea wolfe,1\n")] == ["Did you mean 'Sea_wolf'?"]


@pytest.mark.parametrize("name", ["new", "break", "return", "if", "else", "whenever", "let", "repeat"])
def test_a_word_that_starts_a_statement_can_name_a_variable(tmp_path, name):
    text = f'var {name}: 0..9\ntest "t":\n  {name} = 1\n  {name} += 2\n  expect 3 == {name}'
    assert [test.ok for test in suite.run_tests(game_file(tmp_path, text)).tests] == [True]


@pytest.mark.parametrize("text", ["var yes: 0..9", "const none = 1", "value twice(pass: number) = 2"])
def test_a_word_of_expressions_is_refused_as_a_name(tmp_path, text):
    (found,) = errors(tmp_path, text)
    assert found.message.endswith("is a word of the language.")


def test_a_name_in_a_file_that_a_module_includes_leads_to_the_module(tmp_path):
    hint = 'The standard library has it. Add: use "wargame"'
    limit = 'procedure go: log "{turn_limit}"'
    assert [found.hint for found in errors(tmp_path, f"extend Counter: guards\n{limit}")] == [hint, hint]
    # Alone, so common a name is more likely the game's own.
    assert "wargame" not in errors(tmp_path, limit)[0].hint


def test_a_list_that_is_too_short_says_how_to_make_room(tmp_path):
    (found,) = errors(tmp_path, BOX + "var cost: list of Card = [ace, ace, king]")
    assert "'up to 3'" in found.hint
