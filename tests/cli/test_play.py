"""`play`, through a pipe and in a terminal."""

import io
import json
import os
import select
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import replace

import pytest
from scratch import command, compiled, game_file, write
from table import GAMES_WITH_SECRETS, twins

from scenarist import pipeline
from scenarist.cli.terminal import CLEAR, Terminal
from scenarist.front import sources
from scenarist.runtime.compiled.written import written
from scenarist.table.session import Session

WORDS = """
table Word: apple, berry
field Side.word: Word or none, seen by it
display:
  for side in Side: put "{side} keeps {side.word}."
procedure play:
  repeat:
    for side in Side:
      side secretly chooses word in Word where position(word) == position(side)
      side.word = word
"""


@pytest.fixture(autouse=True)
def saves_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_SAVES", str(tmp_path / "saves"))


def play(*arguments, typed=b""):
    call = [sys.executable, "-m", "scenarist", "play", *map(str, arguments)]
    done = subprocess.run(call, input=typed, capture_output=True, timeout=300, check=False)
    return done.returncode, done.stdout.decode() + done.stderr.decode()


def screen(session, *lines):
    shown, keyboard = io.StringIO(), sys.stdin
    sys.stdin = io.StringIO("".join(f"{line}\n" for line in lines))
    try:
        with redirect_stdout(shown):
            Terminal(session, is_live=False).play()
    finally:
        sys.stdin = keyboard
    return shown.getvalue()


def answers(path):
    return [decision["answer"] for decision in json.loads(path.read_text(encoding="utf-8"))["decisions"]]


def test_a_pipe_plays_by_number_saves_at_its_end_and_resumes(tmp_path):
    save, both = tmp_path / "game.json", ("--seat", "crosses", "--seat", "noughts")
    status, shown = play(
        "classics/tic-tac-toe", *both, "--save", save, typed=b"1\n0\n99\n\xff\n" + b"9" * 5000 + b"\n3\n"
    )
    assert (status, answers(save)) == (0, [["a1"], ["a2"]])
    assert shown.count("Give a number from 1 to 8") == 3
    status, shown = play("--resume", save, "--engine", "python", typed=b"1\n2\n1\n")
    assert (status, len(answers(save))) == (0, 5)
    assert "A win for Crosses" in shown


def test_without_save_the_game_is_kept_all_the_same(tmp_path):
    for number in (1, 2):
        status, shown = play("classics/tic-tac-toe", typed=b"%d\nquit\n" % number)
        assert status == 0
        assert f"--resume {tmp_path / 'saves' / f'tic-tac-toe-{number}.json'}" in shown
    assert [answers(path)[0] for path in sorted((tmp_path / "saves").iterdir())] == [["a1"], ["b1"]]


def test_no_command_writes_over_a_game_or_a_damaged_file(tmp_path):
    save = tmp_path / "game.json"
    play("classics/pig", "--save", save, typed=b"1\n")
    whole = save.read_bytes()
    assert (
        play("classics/pig", "--save", save)[0]
        == command("run", "classics/pig", "--save", save).returncode
        == 2
    )
    assert save.read_bytes() == whole
    for data, code in ((whole[:-99], "damaged"), (whole.replace(b'"format": 2', b'"format": 9', 1), "newer")):
        save.write_bytes(data)
        status, shown = play("--resume", save, typed=b"1\n")
        assert (status, f"error[{code}]" in shown, save.read_bytes()) == (1, True, data)


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("classics/pig", "--seat", "nobody"),
        ("--resume", "absent.json"),
        ("classics/pig", "--resume", "x.json"),
    ],
)
def test_a_wrong_call_starts_no_game(tmp_path, arguments):
    assert play(*arguments)[0] == 2
    assert not (tmp_path / "saves").exists()


def test_many_options_are_grouped_filtered_and_can_be_gone_back_on(tmp_path):
    game = compiled(
        tmp_path,
        """
        table Town: ash, elm
        piece Cart up to 14:
          at: Town
          load: 1..14
        describe cart: Cart as "cart {cart.load}"
        window day
        action drive(cart in Cart, speed in 1..2) during day saying "drive {cart} at {speed}": nothing
        procedure play:
          for load in 1..14: new Cart(at: ash if load < 4 else elm, load: load)
          repeat: offer day to red
        """,
    )
    session = Session.start(game, ["red"])
    shown = screen(session, "ash", "2", "back", "cart 9", "2")
    assert "  Ash:\n    1  cart 1 ...\n    2  cart 2 ...\n    3  cart 3 ...\n  Elm:\n" in shown
    assert "which cart?\n  1  cart 1 in Ash ...\n  2  cart 2 in Ash ...\n  3  cart 3 in Ash ...\n>" in shown
    assert session.sight("red").log == ["Red: drive cart 9 at 2."]


def test_a_games_text_never_controls_the_terminal(tmp_path):
    nasty = "[bold]<b>\x1b[2J\x9b1m\u202e"
    source = f"""
        game "{nasty}"
        about "{nasty}"
        sides red, blue
        table Gem(title: text):
          | name | title |
          | opal | "{nasty}" |
        field Side.gem: Gem or none
        value worth gives number = 1
        rule gems "{nasty}":
          modify worth + 1
        display:
          put "{nasty}"
        procedure play:
          repeat 2:
            red chooses gem in Gem
            red.gem = gem
          draw "{nasty}"
        """
    status, shown = play(write(tmp_path, source), typed=b"1\nrules\nwhy worth\nhint\nmine\nlog\n1\n")
    assert status == 0
    assert not set(shown) & set("\x1b\x9b\u202e")
    assert shown.count("[bold]<b>\ufffd[2J") >= 12


PURSES = """
var pot: 0..9
field Side.gold: 0..9
field Side.stash: 0..9, seen by it
procedure play:
  pot = 4
  for side in Side: side.gold = 3
  red.stash = 5
  blue.stash = 7
  repeat: red chooses side in Side
"""


def test_a_game_without_a_display_shows_all_that_the_seat_sees(tmp_path):
    shown = screen(Session.start(compiled(tmp_path, PURSES), people=["red"]), "why not pass").splitlines()
    assert shown[1:4] == ["The game  pot: 4", "Red  gold: 3; stash: 5", "Blue  gold: 3"]
    assert "pass: this choice must be made" in shown


SCENARIOS = [
    pytest.param(name, marks=pytest.mark.full)
    for name, path in sources.bundled().items()
    if name.startswith("wizard-kings")
    and name not in GAMES_WITH_SECRETS
    and sources.first_line(path)[0] != "module"
]


@pytest.mark.parametrize("target", [*GAMES_WITH_SECRETS, *SCENARIOS])
def test_what_a_seat_cannot_see_changes_nothing_for_it(target, full):
    game, changes = pipeline.load(target), 0
    words = written(game)
    questions = [f"not {action['name']}" for action in words["actions"]][: 6 if full else 1]
    questions += [value["name"] for value in words["values"] if len(value["parameters"]) < 2][
        : 24 if full else 2
    ]

    def everything(session, seat):
        asked = [session.why(seat, question) for question in questions[-1:]]
        shown = ""
        if seat == session.waiting_for:
            shown = screen(session, "all", "mine", "log all", *(f"why {question}" for question in questions))
        return (
            # Others start an open private block again in a guess, so another of them may be asked.
            replace(session.sight(seat), waiting_for=None),
            session.view(seat),
            session.prompt(seat),
            session.token(seat),
            session.belongings(seat),
            asked,
            shown,
        )

    for seat, look in twins(game, (0, 3, 12, 40, 90) if full else (0, 12, 40)):
        changed, before, after = look(lambda session, seat=seat: everything(session, seat))
        assert before == after
        changes += changed
    # The only seat of this one plays against blocks that stand face up.
    assert changes or target.endswith("island-of-the-dead")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_people_who_share_a_terminal_never_share_a_screen(tmp_path):
    ours, theirs = os.openpty()
    call = [sys.executable, "-m", "scenarist", "play", game_file(tmp_path, WORDS), "--seat", "all"]
    shown = ""
    with subprocess.Popen(call, stdin=theirs, stdout=theirs, stderr=theirs) as player:
        os.close(theirs)
        script = [("ready. ", ""), ("> ", "1"), ("'undo'. ", "undo"), ("> ", "1"), ("'undo'. ", "")]
        script += [
            ("ready. ", ""),
            ("> ", "1"),
            ("'undo'. ", ""),
            ("ready. ", ""),
            ("> ", "quit"),
            ("--resume", None),
        ]
        try:
            for awaited, line in script:
                start = len(shown)
                while awaited not in shown[start:]:
                    assert select.select([ours], [], [], 120)[0], shown
                    shown += os.read(ours, 65536).decode()
                if line is not None:
                    os.write(ours, f"{line}\n".encode())
            assert player.wait(120) == 0
        finally:
            player.kill()
            os.close(ours)
    screens = [("Apple" in part, "Berry" in part) for part in shown.split(CLEAR)]
    red, blue, blank = (True, False), (False, True), (False, False)
    assert screens == [blank, red, blank, blue, blank, red, blank]


def test_several_things_are_ticked_by_their_numbers(tmp_path):
    body = """
    table Coin(worth: 1..5):
      | name   | worth |
      | copper | 1     |
      | silver | 2     |
      | gold   | 5     |
    const purse = [copper, silver, silver, gold]
    window market
    action spend(at least 1 of purse as coins) during market: nothing
    procedure play:
      red chooses any number of purse as tax such that sum(coin.worth for coin in tax) == 5 saying "pay {tax}"
      offer market to red
      draw "over"
    """
    session = Session.start(compiled(tmp_path, body), ["red"])
    shown = screen(session, "1 3", "9", "done", "2", "back", "2 2 1", "1-2", "done")
    for line in (
        "Red, choose the tax (tick up to 4):",
        "  3  [ ] Gold",
        "Gold cannot be added to those before it, so none was ticked.",
        "Give numbers from 1 to 3",
        "These are not enough yet.",
        "[x] Silver",
        "Red, spend which coins? (tick 1 to 4)",
        "  3  no more: spend Copper and Silver",
    ):
        assert line in shown
    assert session.sight("red").log == [
        "Red: pay Copper, Silver and Silver.",
        "Red: spend Copper and Silver.",
    ]
