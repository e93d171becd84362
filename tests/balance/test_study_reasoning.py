"""How a study reasons, on games whose answers are known exactly and with a learner that can be trusted."""

import re
from dataclasses import replace
from random import Random

import pytest
from balance.pretend import Pretend, duel, studied

from scenarist.balance.study import estimates, purse, signs
from scenarist.balance.study.solving import maximin, walk
from scenarist.balance.study.wording import Wording

RING = {("rock", "scissors"): 1, ("scissors", "paper"): 0.75, ("paper", "rock"): 0.75}
POWERS = {"bargain": 0.2, "fair": 0, "twin": 0, "trap": -0.2}


def ring(ours, theirs):
    return 0.5 if ours == theirs else RING.get((ours, theirs)) or 1 - RING[theirs, ours]


def covers(found, truth, slack=0.0):
    return found["low"] - slack <= truth <= found["high"] + slack


def weights(report, seat):
    found = {}
    for plan in (plan for plan in report["plans"] if plan["seat"] == seat and plan["weight"]):
        found[plan["text"]] = found.get(plan["text"], 0) + plan["weight"]
    return found


def kinds(report, seat):
    return {one["option"]: one["kind"] for one in report["choices"] if one["seat"] == seat}


def test_a_table_is_solved():
    rows, columns = maximin([[2, -1], [-1, 1], [-2, -2]])
    assert (rows, columns) == ([0.4, 0.6, 0], [0.4, 0.6])


def test_of_plans_that_are_equally_safe_the_best_all_round_is_taken():
    assert maximin([[0, 1], [0, 0]]) == ([1, 0], [1, 0])
    assert maximin([[0, 0], [0, 0]]) == ([0, 1], [0, 1])


def test_a_walk_ends_where_nobody_gains_or_goes_round():
    assert walk((0, 0, 0), [2, 3, 2], lambda places, side: places[side], 0.1) == [(1, 2, 1)]
    pennies = walk((0, 0), [2, 2], lambda places, side: (places[0] == places[1]) != side, 0.1)
    assert sorted(pennies) == [(0, 0), (0, 1), (1, 0), (1, 1)]


@pytest.mark.parametrize("chance", [0.01, 0.1, 0.5])
def test_intervals_cover_the_truth(chance):
    dice, covered = Random(1), [0, 0]
    for _ in range(400):
        games = [dice.random() < chance for _ in range(100)]
        for place, found in enumerate((estimates.mean(games), estimates.gain([0] * 100, games))):
            covered[place] += found.low <= chance <= found.high
    assert min(covered) >= 370


def test_a_ring_gives_its_mix():
    report = studied(Pretend(["rock", "paper", "scissors"], duel(ring)), 60_000)
    assert weights(report, "red") == pytest.approx({"rock": 0.25, "paper": 0.5, "scissors": 0.25}, abs=0.07)
    assert covers(report["shares"]["red"], 0.5) and report["verdict"]["kind"] != "uneven"
    assert not any(plan["dominant"] for plan in report["plans"])


def test_one_sides_exploit_is_not_the_verdict():
    odds = {("rush", "idle"): 0.99, ("rush", "wall"): 0.1, ("siege", "wall"): 0.7, ("siege", "idle"): 0.8}
    table = duel(lambda ours, theirs: odds.get((ours, theirs), 0.0 if ours in ("idle", "wall") else 1.0))
    report = studied(Pretend(["idle", "rush", "wall", "siege"], table, written="idle"), 30_000)
    assert (report["verdict"]["kind"], report["status"]) == ("uneven", "settled")
    assert covers(report["shares"]["red"], 0.7) and report["shares"]["red"]["low"] > 0.6
    assert report["start"]["moved"]["red"]["difference"] == pytest.approx(0.7, abs=0.05)
    assert [plan["text"] for plan in report["plans"] if plan["dominant"]] == ["wall"]


def test_a_bargain_and_a_trap_are_told_from_fair_wares_in_a_symmetric_game():
    report = studied(Pretend(POWERS, duel(lambda a, b: 0.5 + POWERS[a] - POWERS[b])), 100_000)
    expected = {"bargain": "must-have", "fair": "outclassed", "twin": "outclassed", "trap": "never worth it"}
    assert kinds(report, "red") == kinds(report, "blue") == expected
    assert report["choices"][0]["effect"] == pytest.approx(0.2, abs=0.06)


class Stubborn(Pretend):
    """It learns nothing, so that the best play is the written one."""

    def learn(self, task, start, advance):
        self._spend(task.games, advance)
        return start or self.usual


def test_an_option_is_seldom_taken_only_if_the_hardest_nudge_is_seen_to_fail():
    class Deaf(Stubborn):
        def favouring(self, player, option, nudge):
            moves = {"trap": ("trap", "fair", "fair"), "twin": player.moves}.get(option[1], (option[1],))
            return replace(player, moves=moves)

        def without(self, player, option):
            return player

    table = duel(lambda a, b: 0.5 + 2 * (min(POWERS[a], 0) - min(POWERS[b], 0)))
    for seed in range(3):
        report = studied(Deaf(POWERS, table, written="fair"), 40_000, seed)
        own = {one["option"]: one for one in report["choices"] if one["seat"] == "red"}
        assert (own["twin"]["kind"], own["twin"]["cost"]["taken"]) == ("seldom taken", 0)
        assert own["trap"]["kind"] == "never worth it"
        assert own["trap"]["cost"]["taken"] == pytest.approx(1 / 3, abs=0.07)


def test_a_gain_is_told_from_fresh_games_with_its_moment_and_its_interval():
    class Timed(Stubborn):
        def favouring(self, player, option, nudge):
            return super().favouring(player, ("make", "trap") if nudge > 10**6 else option, nudge)

    ground = Timed(POWERS, duel(lambda a, b: 0.5 + POWERS[a] - POWERS[b]), written="fair")
    report = studied(ground, 40_000)
    found = next(one for one in report["choices"] if one["option"] == "bargain")
    assert found["kind"] == "overlooked" and covers(found["cost"], -0.2, slack=0.02)
    assert report["status"] == "still moving" and covers(report["shares"]["red"], 0.67)
    assert found["cost"]["nudge"] == 1228 and covers(found["first_chance"], 0.2, slack=0.02)
    words = Wording(ground.game, report)
    assert re.fullmatch(r"overlooked: taking it 1.00 a game gains \S+ \(\S+ to \S+\)", words.judgement(found))
    assert re.search("fresh games.* 1,228 more points.* first chance.* costs", words.choices("red")[1][0][1])


def test_a_gain_that_was_luck_is_not_called_overlooked():
    class Lucky(Stubborn):
        lucky_run = None

        def play(self, matches, watched, advance):
            played, taken = super().play(matches, watched, advance)
            if matches[0].seated["red"].moves == ("twin",) and matches[0].games >= 100:
                self.lucky_run = self.lucky_run or matches[0].seed
                if matches[0].seed == self.lucky_run:
                    played = [[one._replace(result=self.results[0]) for one in played[0]]]
            return played, taken

        def without(self, player, option):
            return player

    report = studied(Lucky(["fair", "twin"], duel(lambda *_: 0.5), written="fair"), 40_000)
    found = next(one for one in report["choices"] if (one["seat"], one["option"]) == ("red", "twin"))
    assert found["first_chance"] and found["kind"] != "overlooked" and abs(found["cost"]["difference"]) < 0.06


def test_the_usual_bots_have_one_figure_and_a_move_within_chance_is_not_told():
    ground = Pretend(POWERS, duel(lambda a, b: 0.5 + POWERS[a] - POWERS[b]), written="fair")
    report = studied(ground, 40_000)
    start, cell = report["start"], report["table"][0]
    assert start["games"] == report["results"]["games"] and covers(start["moved"]["red"], 0)
    assert (
        set(cell["plans"].values()) == {"written"}
        and cell["shares"]["red"] == start["shares"]["red"]["share"]
    )
    before, moved = Wording(ground.game, report).at_start("red")
    assert re.fullmatch(r"\S+% \(\S+% to \S+%\)", before) and moved == "none clear"


def test_random_play_that_beats_the_best_found_is_told_and_unsettles_it():
    ground = Stubborn(
        ["fair", "bargain"], duel(lambda a, b: 0.5 + 2 * (POWERS[a] - POWERS[b])), written="fair"
    )
    report = studied(ground, 40_000)
    assert report["status"] == "still moving" and covers(report["shares"]["red"], 0.68)
    found = next(one for one in report["choices"] if (one["seat"], one["option"]) == ("red", "fair"))
    assert found["kind"] == "better without" and found["high"] < -0.3
    note = Wording(ground.game, report).skill_notes[0]
    assert (
        note.startswith("For Red, random play is above the best found by +") and "not the best reply" in note
    )


def test_three_sides_find_their_stable_play():
    def odds(*moves):
        powers = [(1 + POWERS[move] * 4) * edge for move, edge in zip(moves, (2, 1, 1), strict=True)]
        return [power / sum(powers) for power in powers]

    report = studied(Pretend(POWERS, odds, seats=3, written="trap"), 20_000)
    assert [one["share"] for one in report["shares"].values()] == pytest.approx([0.5, 0.25, 0.25], abs=0.07)
    assert "favours Red" in report["verdict"]["sentence"]
    assert "more than two teams" in report["verdict"]["cautions"][0]


@pytest.mark.parametrize("budget", [1, 7, 60, 300, 1000])
def test_a_learner_with_too_few_games_gives_no_verdict(budget):
    table = duel(lambda ours, theirs: 0.5 if theirs == "wall" else 0.99)
    ground = Pretend(["idle", "wall"], table, written="idle", learns_from=500)
    report = studied(ground, budget)
    assert (report["verdict"]["kind"], report["status"]) == ("too few games", "untested")
    assert covers(report["shares"]["red"], 0.5) and report["games"] == ground.games <= budget


@pytest.mark.parametrize("budget", [3000, 20_000])
def test_a_side_that_is_far_behind_is_not_written_off_after_two_short_tries(budget):
    table = duel(lambda ours, theirs: 0.5 if theirs == "wall" else 1.0)
    report = studied(Pretend(["idle", "wall"], table, written="idle", learns_from=3000), budget)
    assert report["verdict"]["kind"] != "uneven"
    assert covers(report["shares"]["red"], 0.5, slack=0.03)


def test_a_learner_that_only_spoils_a_plan_has_not_shown_that_none_is_better():
    class Clumsy(Pretend):
        def learn(self, task, start, advance):
            self._spend(task.games, advance)
            return self.favouring(self.usual, ("make", "trap"), 10_000)

    table = duel(lambda ours, theirs: 0.6 + POWERS[ours] - POWERS[theirs])
    report = studied(Clumsy(["fair", "trap"], table, written="fair"), 100_000)
    assert (report["verdict"]["kind"], report["status"]) == ("unsettled", "still moving")
    assert sum("far worse" in caution for caution in report["verdict"]["cautions"]) == 2


def test_an_option_that_the_learner_missed_is_named_beside_the_verdict():
    table = duel(lambda ours, theirs: 0.5 + POWERS[ours] - POWERS[theirs])
    report = studied(Pretend(POWERS, table, written="fair", learns_from=10**9), 40_000)
    assert report["status"] == "still moving" and covers(report["shares"]["red"], 0.85)
    assert sum("take 'make bargain' once gains" in one for one in report["verdict"]["cautions"]) == 2


class ArmsRace(Pretend):
    def __init__(self):
        table = duel(lambda ours, theirs: 0.9 if int(ours) > int(theirs) else 0.2)
        super().__init__(map(str, range(40)), table, written="0")

    def learn(self, task, start, advance):
        self._spend(task.games, advance)
        best = max(int(player.moves[0]) for seated, _ in task.rivals for player in seated.values())
        return self.favouring(self.usual, ("make", str(best + 1)), 10_000)


class Costly(ArmsRace):
    """At the first guess, the default budget buys 20,000 games. `dearness` goes by the games so far."""

    def __init__(self, dearness):
        super().__init__()
        self.dearness, self.work = dearness, 0

    def start_counting(self):
        return purse.WORK // 20_000

    def options(self, seats):
        return []

    def _spend(self, games, advance):
        self.work += int(games * self.dearness(self.games) * self.start_counting())
        super()._spend(games, advance)


@pytest.mark.parametrize(
    "dearness",
    [lambda _: 1 / 3, lambda _: 3, lambda games: 1 + games / 3000, lambda games: 3 if games < 3000 else 0.5],
    ids=["cheaper", "dearer", "ever dearer", "dear at first"],
)
def test_the_default_budget_goes_by_what_games_turn_out_to_cost(dearness):
    ground = Costly(dearness)
    report = studied(ground, None)
    assert 0.8 < ground.work / purse.WORK < 1.1
    assert (report["budget"], report["games"]) == (None, ground.games)


def test_a_result_is_confirmed_though_the_last_reply_cost_more_than_was_left():
    report = studied(Costly(lambda games: 1 if games < 9000 else 40), None)
    assert [one["bot"] for one in report["skill"]] == ["random", "written", "best"] * 2


def test_a_short_try_that_gains_is_a_test_of_the_rivals_plan():
    ground = ArmsRace()
    ground.odds = duel(lambda ours, theirs: 0.5 if ours == theirs else float(int(ours) > int(theirs)))
    report = studied(ground, 2800)
    (blues,) = (one["games"] for one in report["rounds"] if one["seat"] == "blue" and one["games"])
    assert blues < 500 and report["status"] == "still moving"


def test_an_arms_race_that_the_budget_cuts_short_is_unsettled():
    report = studied(ArmsRace(), 8000)
    assert (report["verdict"]["kind"], report["status"]) == ("unsettled", "still moving")
    assert covers(report["shares"]["red"], 0.25) and covers(report["shares"]["red"], 0.85)


@pytest.mark.parametrize("stops_at", [0, 100, 300, 2000, 5000, 9000, 12_000])
def test_a_study_that_is_stopped_gives_what_it_has(stops_at):
    table = duel(lambda ours, theirs: 0.6 + POWERS[ours] - POWERS[theirs])
    report = studied(Pretend(POWERS, table, written="fair", stops_at=stops_at), 20_000)
    assert report["interrupted"] and covers(report["shares"]["red"], 0.6, slack=0.03)
    assert sum(weights(report, "red").values()) == pytest.approx(1)


@pytest.mark.full
def test_shares_cover_the_value_of_random_tables():
    covered, confident_errors = 0, 0
    for seed in range(60):
        dice = Random(seed)
        table = [[dice.uniform(0.1, 0.9) for _ in range(4)] for _ in range(4)]
        rows, columns = maximin(table)
        value = sum(p * q * table[i][j] for i, p in enumerate(rows) for j, q in enumerate(columns))
        ground = Pretend("0123", duel(lambda ours, theirs, table=table: table[int(ours)][int(theirs)]))
        ground.options = lambda seats: []
        report = studied(ground, 30_000, seed)
        covered += covers(report["shares"]["red"], value)
        kind, favours_red = report["verdict"]["kind"], report["shares"]["red"]["share"] > 0.5
        confident_errors += (
            abs(value - 0.5) > 0.05 if kind == "even" else kind == "uneven" and favours_red != (value > 0.5)
        )
    assert covered >= 56 and not confident_errors


def races(games, turns, winner):
    """Both sides add a die each turn."""
    dice, made = Random(2), []
    for number in range(games):
        samples = [(dice.randint(1, 6), dice.randint(1, 6))]
        while len(samples) < turns:
            samples.append(tuple(total + dice.randint(1, 6) for total in samples[-1]))
        made.append(signs.Course(number, winner(samples, dice), samples))
    return made


def test_the_turn_that_settles_a_game_is_found():
    courses = races(1000, 12, lambda samples, _: int(samples[6][0] - samples[5][0] > 3))
    courses = [
        signs.Course(
            c.number, c.winner, [(a, b + 50 * c.winner * (n >= 6)) for n, (a, b) in enumerate(c.samples)]
        )
        for c in courses
    ]
    sign = signs.settled_by(courses, 2)
    assert (sign.moment, sign.right.value) == (6, 1)


def test_a_figure_that_has_no_bearing_foretells_nothing():
    courses = races(1000, 12, lambda _, dice: int(dice.random() < 0.85))
    assert not any(signs.sign_at(courses, moment, 2).tells for moment in range(11))
    assert signs.settled_by(courses, 2) is None and signs.race_in(courses) is None


def test_a_leader_in_a_random_walk_is_overtaken_one_time_in_four():
    # Two sums that share half their terms differ in sign with chance acos(sqrt(1/2)) / pi.
    race = signs.race_in(races(3000, 20, lambda samples, _: int(samples[-1][0] > samples[-1][1])))
    assert race.rule.direction == -1
    assert len(race.overtaken) / len(race.games) == pytest.approx(0.25, abs=0.035)
