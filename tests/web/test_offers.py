"""Options are merged, unfolded and taken by whole stacks, and no legal answer is lost by it."""

import pytest
from marches import MARCHES
from scratch import compiled, write

from scenarist import pipeline
from scenarist.support.diagnostics import ScenarioError
from scenarist.table.session import Refused, Session
from scenarist.web.table import Table


class Red:
    def __init__(self, game, people=("red",)):
        self.table = Table(Session.start(game, people, engine="python"))

    @property
    def state(self):
        return self.table.state("red")

    def options(self, *parts, along=()):
        return self.table.options("red", self.state["token"], parts, along)["options"]

    def choose(self, *parts, along=()):
        return self.table.choose("red", self.state["token"], parts, along)

    def men_in(self, square):
        return [man["answer"] for man in self.options("march") if man["stack"] == f"Cell:{square}"]


@pytest.fixture(scope="module")
def marches(tmp_path_factory):
    return pipeline.load(str(write(tmp_path_factory.mktemp("marches"), MARCHES)))


def test_only_pieces_that_are_the_same_in_every_field_are_of_one_kind(marches):
    red = Red(marches)

    def kinds_of_guard():
        return len({man["kind"] for man in red.options("disband") if man["label"] == "Guard"})

    assert kinds_of_guard() == 2
    red.choose("march", red.men_in("a1")[0], "b2")
    assert kinds_of_guard() == 3


SHELLS = """
    piece Shell up to 3:
      size: 1..3
    {declared}
    describe shell: Shell as "a shell"
    procedure play:
      repeat 3: new Shell(size: 1)
      {step}
      red chooses shell in Shell
      draw "over"
"""


@pytest.mark.parametrize(
    ("declared", "step", "kinds", "is_idle", "is_idle_in_company"),
    [
        ("var all_of_them: set of Shell", "all_of_them = Shell", 1, True, True),
        ("var lucky: Shell or none", "lucky = first(Shell)", 2, False, False),
        ("var row: list of Shell up to 3", "row = Shell", 3, False, False),
        ("var lucky: Shell or none, hidden", "lucky = first(Shell)", 3, False, False),
        ("field Shell.pea: yes/no, hidden", "first(Shell).pea = no", 3, False, False),
        ("field Shell.pea: yes/no, seen by red", "first(Shell).pea = no", 1, True, False),
    ],
)
def test_twins_are_told_apart_by_all_that_names_them(
    tmp_path, declared, step, kinds, is_idle, is_idle_in_company
):
    game = compiled(tmp_path, SHELLS.format(declared=declared, step=step))
    prompt = Red(game).state["prompt"]
    assert (len({shell["kind"] for shell in prompt["options"]}), prompt["is_idle"]) == (kinds, is_idle)
    assert Red(game, game.seats).state["prompt"]["is_idle"] == is_idle_in_company


def test_an_action_with_few_answers_is_listed_whole_and_its_idle_parts_are_filled_in(marches):
    red = Red(marches)
    unfolded = {action["answer"]: action.get("unfolded") for action in red.state["prompt"]["options"]}
    assert [name for name, ways in unfolded.items() if ways] == ["rest"]
    [[scout]] = unfolded["rest"]
    assert (scout["saying"], scout["leads_to"]) == (None, "rest Scout")
    assert red.choose("rest", scout["answer"])["log"] == ["Red: rest Scout."]
    with pytest.raises(Refused, match="not whole"):
        red.choose("march")


def test_a_stack_goes_as_far_as_the_rules_let_it_and_is_undone_as_one(marches):
    red = Red(marches)
    lead, *along = red.men_in("a1")
    reply = red.choose("march", lead, "b2", along=along)
    assert (reply["log"], reply["left"]) == (["Red: march Guard to b2."] * 2, red.men_in("a1"))
    assert len(reply["left"]) == 2
    assert red.table.undo("red", reply["token"])["log"] == []


def test_pieces_that_go_together_are_offered_only_what_suits_them_all(marches):
    red = Red(marches)
    shared = red.options("march", red.men_in("b2")[0], along=red.men_in("a1")[:1])
    assert [square["answer"] for square in shared] == ["b1", "a2"]


def test_a_stacks_order_ends_when_another_question_comes_between(tmp_path):
    asking = MARCHES.replace("  man.at = to\n", '  man.at = to\n  red chooses pace in 1..2 saying "hurry"\n')
    red = Red(pipeline.load(str(write(tmp_path, asking))))
    lead, *along = red.men_in("a1")
    reply = red.choose("march", lead, "b1", along=along)
    assert (len(reply["log"]), "left" in reply, reply["prompt"]["name"]) == (1, False, "pace")


def test_a_spotlight_has_its_heading_and_piles_only_while_its_look_applies(marches):
    red = Red(marches)
    assert red.state["others"] == []
    [battle] = red.choose("pass")["others"]
    assert (battle["spotlight"], [pile["count"] for pile in battle["piles"]]) == ("Battle at a1", [4])


def test_together_takes_windows(tmp_path):
    with pytest.raises(ScenarioError, match="'together' needs windows"):
        compiled(tmp_path, 'look of red: together: blue\nprocedure play: draw "over"')


def test_the_few_ways_to_finish_an_option_are_listed_with_it(marches):
    red = Red(marches)
    red.choose("disband", next(man["answer"] for man in red.options("disband") if man["label"] == "Smith"))
    men = {man["answer"]: man for man in red.options("march")}
    cornered, central = men[red.men_in("a1")[0]], men[red.men_in("b2")[0]]
    assert [end["leads_to"] for [end] in cornered["ends"]] == [
        f"march Guard to {to}" for to in ("b1", "a2", "b2")
    ]
    assert (cornered["question"], "ends" in central) == ("March Guard to which cell?", False)


def test_the_pieces_that_can_follow_the_last_are_offered_once_for_each_kind(marches):
    red = Red(marches)
    assert red.state["prompt"]["also"] is None
    also = red.choose("march", red.men_in("b2")[0], "b1")["prompt"]["also"]
    ways = {way[-1]["leads_to"]: [part["answer"] for part in way] for way in also["ways"]}
    assert (also["title"], len(also["ways"])) == ("Also to b1", 2)
    assert sorted(ways) == ["march Guard to b1", "march Scout to b1"]
    red.choose(*ways["march Scout to b1"])
    assert red.choose(*ways["march Guard to b1"])["prompt"]["also"] is None
