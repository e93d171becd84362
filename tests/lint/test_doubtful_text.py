"""What play must keep from some listeners. Each such part is in «», and each such step ends with `# step`."""

import re
from textwrap import dedent

import pytest
from scratch import START, game_file

from scenarist import pipeline
from scenarist.analysis.secrecy.findings import doubtful_text
from scenarist.front.sources import Files
from scenarist.passes.fold import fold

WORLD = """
table Card(cost: 1..9 = 1): ace, king
var plan: 0..9, seen by red
var score: number
var deck: list of Card up to 9, hidden
var discards: list of Card up to 9
field Side.hand: list of Card up to 9, seen by it
piece Man up to 4:
  owner: Side
  kind: Card, seen by it.owner
"""
CASES = {
    "only the parts that hold a secret": """
        procedure play:
          let copy = plan
          log "{plan} {score} {«plan + 1»} {«copy»} {openly(copy)}"
          log "{copy}" to red
          log «plan * 2»
          blue chooses n in 1..2 saying "pay {n} of {«plan - 1»}"
    """,
    "the outermost part, wherever it is written": """
        value doubled gives text = "twice is {«plan * 2»}"
        value inner gives text = "{plan * 3}"
        value size gives text = "large" if plan > 4 else "small"
        value worded(figure: number) gives text = "{score} and {«figure»}"
        procedure tell(figure: number): log "{score} and {«figure»}"
        describe man: Man as "{man.owner}'s {«man.kind.cost + 1»}"
        procedure play:
          log doubled
          log "It is {«inner»}."
          log «size»
          log worded(plan)
          log "{«plan + 2»}" if score > 0 else "{score}"
          tell(plan)
    """,
    "a card on its way to a hand, but not one that is turned up": """
        procedure play:
          let card = take(deck)
          log "{red} draws {«card»}, which costs {«card.cost»}."
          red.hand += card
          let other = take(deck)
          log "{other} is turned up."
          discards += other
          let last = take(deck)
          log "{last} goes under the deck."
          deck += last
    """,
    "what lint is not sure of": """
        procedure tell(man: Man, side: Side):
          if man.owner == side or score > 0: log "{«man.kind.cost + 0»}" to side
        procedure play:
          for man in Man: tell(man, blue)
    """,
    "steps that only tell": """
        procedure step: nothing
        rule boasting "Boasts":
          after step when plan > 8: log "Huge."  # step
        procedure play:
          if plan > 4: log "Large."  # step
          if plan > 4: score += 1
          for man in Man where man.kind == ace: log "An ace."  # step
          step()
        display:
          put "Large" when plan > 4  # step
          put "Here" at plan, 1  # step
          put "Score {score}"
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_doubtful_text(case, tmp_path):
    marked = WORLD + dedent(CASES[case])
    _, program = pipeline.checked(
        game_file(tmp_path, re.sub("[«»]", "", marked)), Files(), pipeline.AS_WRITTEN
    )
    doubtful = doubtful_text(fold(program))
    parts, steps = (sorted(spans, key=lambda span: span.start) for spans in (doubtful.parts, doubtful.steps))
    assert [span.text for span in parts] == re.findall("«(.*?)»", marked)
    lines = enumerate((START + marked.lstrip()).splitlines(), 1)
    assert [span.line for span in steps] == [number for number, line in lines if line.endswith("# step")]
