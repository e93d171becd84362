"""One small game for each kind of fault that generated games have found."""

from scratch import compiled

from scenarist.play.match import Match
from scenarist.scene.reading import scene_of


def test_a_kept_value_carries_no_secret_into_a_look_and_no_blank_out_of_it(tmp_path):
    game = compiled(
        tmp_path,
        """
        var gold: 0..9, seen by red
        value wealth = sum(gold * n * k for n in 1..3 for k in 1..3)
        look of side in Side: label: "{wealth}"
        procedure play:
          gold = 1
          red chooses one in 1..2
          log "{wealth}"
          red chooses other in 1..2
          draw "over"
        """,
    )
    match = Match(game)

    def label(seat):
        return scene_of(match.machine, seat).things["Side:red"].label

    assert label(2) == "0"
    match.choose(1)
    assert match.log()[-1] == "36"
    assert (label(1), label(2)) == ("36", "0")
