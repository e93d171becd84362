"""What each of a team's options is worth, against rivals that keep to the best play found."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from scenarist.balance.shares import MARGIN, team_title, wilson
from scenarist.balance.study import estimates
from scenarist.balance.study.contest import Contest, Games
from scenarist.balance.study.data import WorthKind
from scenarist.balance.study.estimates import Estimate
from scenarist.balance.study.ground import NUDGES, Option, Player
from scenarist.balance.study.mixes import Mix
from scenarist.balance.study.sizes import Sizes

# Times a game. An option that is taken less often is not in use. One that is nudged must reach the second.
_IN_USE, _TRIED = 0.05, 0.25
# One that is banned, and is still taken this part as often, is forced on the team.
_FORCED = 0.5
# A probe has few games, so it must show more than that.
_PROBED = 0.4
_PROBE_GAMES, _FEWEST_GAMES = 20, 100
_PROBING = len(NUDGES).bit_length() * _PROBE_GAMES
# Picking the best of some plans takes this much fewer games than measuring it.
_PICKING = 3
# A loss counts only if it is surely more than this, since among many options some would pass 0 by luck.
_CLEAR = 0.01


@dataclass(frozen=True)
class Push:
    """What came of nudging a team into an option."""

    points: int
    games: int
    # Times a game, and the payoff lost over all the games, with those in which it was not taken.
    taken: float
    cost: Estimate

    @property
    def cost_if_taken(self) -> Estimate:
        part = max(min(self.taken, 1), _TRIED)
        return Estimate(self.cost.value / part, self.cost.low / part, self.cost.high / part)

    @property
    def kind(self) -> WorthKind:
        if self.cost.low > _CLEAR or self.cost.high < -_CLEAR:
            return "never worth it" if self.cost.value > 0 else "overlooked"
        if self.taken < _TRIED:
            return "seldom taken" if self.points == NUDGES[-1] else "cannot tell"
        return "costs little" if self.cost_if_taken.high < MARGIN else "cannot tell"


@dataclass(frozen=True)
class Worth:
    team: int
    option: Option
    # Times a game, under the best play found.
    taken: float
    # What the team loses without it, as a share and as a payoff.
    share: Estimate
    payoff: Estimate
    kind: WorthKind = "cannot tell"
    has_relearned: bool = False
    # For one that is not in use: the gentlest nudge that works; and if that seemed to gain, the hardest.
    push: Push | None = None
    first_chance: Push | None = None
    # The option that makes it needless.
    outclassed_by: Option | None = None


class Weighing:
    def __init__(self, contest: Contest, sizes: Sizes, mix: Mix, team: int, allowance: int) -> None:
        self._contest, self._sizes, self._mix, self.team = contest, sizes, mix, team
        self._end = contest.spent + allowance
        self.worths: dict[Option, Worth] = {}
        self.is_hopeless = False
        # Plans that might beat the mix, as after more learning, and the mix on the same seeds.
        self.tests: list[tuple[Games, Games]] = []
        # The best play found without each option that matters.
        self._doing_without: dict[Option, Mix] = {}

    @property
    def _left(self) -> int:
        return self._end - self._contest.spent

    def run(self) -> None:
        contest, team = self._contest, self.team
        options = contest.ground.options(contest.stakes.teams[team])
        self._games = max(_FEWEST_GAMES, min(self._left // (3 * len(options) + 3), self._sizes.final // 2))
        if not options or self._left < 2 * self._games:
            return
        title = team_title(contest.ground.game, contest.stakes.teams[team])
        contest.doing, self._run = f"Doing without each option of {title}", contest.fresh()
        self._probes = contest.fresh()
        self._base = self._play(self._mix)
        self._unnudged = {self._mix: self._base}
        self.is_hopeless = contest.stakes.scale is None and self._base.share(team).value < MARGIN
        for option in sorted(options, key=lambda option: -self._times(self._base, option)):
            self.worths[option] = self._unmeasured(option)
        if self.is_hopeless:
            return
        kept = self._left // 2
        for worth in list(self.worths.values()):
            if worth.taken >= _IN_USE and self._left - self._games >= kept:
                self._ban(worth)
        self._relearn()
        unused = [worth for worth in self.worths.values() if worth.taken < _IN_USE]
        for done, worth in enumerate(unused):
            contest.doing = "Trying the options that no plan takes"
            games = self._left // (2 * (len(unused) - done) + 1) - _PROBING
            self._nudge(worth, max(_FEWEST_GAMES, min(games, self._games)))
        gainers = [worth for worth in self.worths.values() if worth.push and worth.push.kind == "overlooked"]
        for done, worth in enumerate(gainers):
            self._check(worth, min(self._left // (3 * (len(gainers) - done)), 2 * self._sizes.final))

    def _play(self, mix: Mix) -> Games:
        return self._contest.play(mix, self._games, self._run)

    def _times(self, games: Games, option: Option) -> float:
        return sum(games.taken[seat, *option] for seat in self._contest.stakes.teams[self.team]) / len(games)

    def _changed(self, mix: Mix, change: Callable[[Player], Player]) -> Mix:
        return mix.changed(self.team, lambda entry: entry.playing(change(entry.player)))

    def _without(self, option: Option) -> Mix:
        return self._changed(self._mix, lambda player: self._contest.ground.without(player, option))

    def _unmeasured(self, option: Option) -> Worth:
        """A ban can change only the games in which the option is taken."""
        taken, games = self._times(self._base, option), len(self._base)
        reach = wilson(min(taken, 1) * games, games).high
        bound = Estimate(0.0, -reach, reach)
        return Worth(self.team, option, taken, share=bound, payoff=bound)

    def _measured(self, worth: Worth, free: Games, bound: Games) -> Worth:
        share = estimates.gain(bound.shares[self.team], free.shares[self.team])
        return replace(worth, share=share, payoff=free.gain_over(bound, self.team))

    def _ban(self, worth: Worth) -> None:
        """Learning again can only win some of the loss back, so this is the most that it is worth."""
        banned = self._play(self._without(worth.option))
        if self._times(banned, worth.option) > _FORCED * worth.taken:
            self.worths[worth.option] = replace(worth, kind="forced")
            return
        worth = self._measured(worth, self._base, banned)
        kind = _kind(worth.payoff)
        if kind == "better without":
            # As with a nudge, a gain is told only from fresh seeds.
            if self._left < 2 * self._games:
                return
            run, mixes = self._contest.fresh(), (self._mix, self._without(worth.option))
            free, bound = (self._contest.play(mix, self._games, run) for mix in mixes)
            self.tests.append((bound, free))
            worth = self._measured(worth, free, bound)
            if (kind := _kind(worth.payoff)) == "better without":
                self.worths[worth.option] = replace(worth, kind=kind)
                return
        if worth.payoff.low > _CLEAR:
            kind, self._doing_without[worth.option] = "cannot tell", self._without(worth.option)
        self.worths[worth.option] = replace(
            worth, kind=kind, share=worth.share.reaching(0, 0), payoff=worth.payoff.reaching(0, 0)
        )

    def _relearn(self) -> None:
        """The team learns as long with no ban, so that more learning does not pass for a ban's effect."""
        contest, sizes = self._contest, self._sizes
        doubtful = [w for w in self.worths.values() if w.taken >= _IN_USE and w.kind == "cannot tell"]
        doubtful = sorted((w for w in doubtful if w.payoff.value > _CLEAR), key=lambda w: -w.payoff.value)
        kept = self._left // 3 if any(w.taken < _IN_USE for w in self.worths.values()) else 0
        each = (self._left - kept) // (len(doubtful) + 2)
        final = max(2 * _FEWEST_GAMES, min(each // 3, sizes.final))
        learning = max(sizes.enough // 3, min(each // 2, 2 * sizes.reply))
        cost = learning + 3 * (final // _PICKING) + final
        if not doubtful or self._left - kept < 2 * cost + final:
            return
        contest.doing = "Learning to do without an option"
        lessons, run = contest.fresh(), contest.fresh()
        as_it_is = contest.play(self._mix, final, run)
        best = self._learned_again(None, learning, final // _PICKING, lessons)
        free = as_it_is if best is self._mix else contest.play(best, final, run)
        self.tests.append((free, as_it_is))
        for worth in doubtful:
            if self._left - kept < cost:
                break
            best = self._learned_again(worth.option, learning, final // _PICKING, lessons)
            worth = self._measured(worth, free, contest.play(best, final, run))
            self.worths[worth.option] = replace(worth, kind=_kind(worth.payoff), has_relearned=True)
            self._doing_without[worth.option] = best

    def _learned_again(self, banned: Option | None, games: int, picking: int, run: int) -> Mix:
        """The best of its plans as they are, one of them trained further and, if games allow, a new one."""
        contest, team, ground = self._contest, self.team, self._contest.ground
        mixes = [self._without(banned) if banned else self._mix]
        entry = mixes[0].heaviest(team)
        starts = [entry.player]
        if games >= 2 * self._sizes.enough:
            starts.append(ground.without(ground.usual, banned) if banned else ground.usual)
        for start in starts:
            plan = contest.learn(team, self._mix, games // len(starts), start, run)
            mixes.append(self._mix.seating(team, entry.playing(plan)))
        return max(mixes, key=lambda mix: contest.play(mix, picking, self._run).payoff(team).value)

    def _nudge(self, worth: Worth, games: int) -> None:
        """That a plan does not take an option says little: another may be just as good. So it is made to."""
        option, price = worth.option, _PROBING + 2 * games
        if self._left < price:
            return
        push = self._gentlest(self._mix, option, games)
        kind = push.kind
        bargains = [one for one in self._doing_without if one[0] == option[0]]
        bargains = [one for one in bargains if self.worths[one].payoff.value > MARGIN]
        if kind == "never worth it" and bargains and self._left >= price:
            # Beside a bargain, a fair ware looks as bad as a trap.
            better = max(bargains, key=lambda one: self.worths[one].payoff.value)
            other = self._gentlest(self._doing_without[better], option, games)
            cost, fair_cost = push.cost_if_taken, other.cost_if_taken
            is_less = estimates.difference(fair_cost, cost).low > 0 and fair_cost.value < cost.value / 2
            # A team that hardly wins without the bargain has nothing to lose by a trap.
            if self._contest.stakes.scale is None:
                poorer = self._unnudged[self._doing_without[better]].share(self.team).value
                is_less &= fair_cost.high * self._base.share(self.team).value < cost.value / 2 * poorer
            if is_less and other.taken >= _TRIED and other.cost.low <= _CLEAR:
                kind, worth = "outclassed", replace(worth, outclassed_by=better)
        # A gain is not told until it has been checked.
        self.worths[option] = replace(worth, kind="cannot tell" if kind == "overlooked" else kind, push=push)

    def _check(self, worth: Worth, games: int) -> None:
        """The one that gained, of many, was likely lucky too. So only games on fresh seeds are told."""
        assert worth.push is not None
        if games < _FEWEST_GAMES:
            self.worths[worth.option] = replace(worth, push=None)
            return
        self._contest.doing, run = "Checking a gain on fresh seeds", self._contest.fresh()
        base = self._contest.play(self._mix, games, run)
        push, played = self._pushed(self._mix, worth.option, worth.push.points, base, games, run)
        self.tests.append((played, base))
        first = push
        if push.points != NUDGES[-1]:
            first, _ = self._pushed(self._mix, worth.option, NUDGES[-1], base, games, run)
        self.worths[worth.option] = replace(worth, kind=push.kind, push=push, first_chance=first)

    def _nudged(self, mix: Mix, option: Option, points: int) -> Mix:
        return self._changed(mix, lambda one: self._contest.ground.favouring(one, option, points))

    def _pushed(
        self, mix: Mix, option: Option, points: int, base: Games, games: int, run: int
    ) -> tuple[Push, Games]:
        played = self._contest.play(self._nudged(mix, option, points), games, run)
        return Push(points, games, self._times(played, option), base.gain_over(played, self.team)), played

    def _gentlest(self, mix: Mix, option: Option, games: int) -> Push:
        """So that the option takes the place of its nearest rival. If no nudge works, it is the hardest."""
        low, high = 0, len(NUDGES) - 1
        while low < high:
            middle = (low + high) // 2
            probe = self._contest.play(self._nudged(mix, option, NUDGES[middle]), _PROBE_GAMES, self._probes)
            low, high = (low, middle) if self._times(probe, option) >= _PROBED else (middle + 1, high)
        if len(self._unnudged.get(mix, ())) < games:
            self._unnudged[mix] = self._contest.play(mix, games, self._run)
        return self._pushed(mix, option, NUDGES[low], self._unnudged[mix], games, self._run)[0]


def _kind(loss: Estimate) -> WorthKind:
    if loss.low > _CLEAR:
        return "must-have" if loss.low > MARGIN else "helps"
    return "better without" if loss.high < -_CLEAR else "replaceable" if loss.high < MARGIN else "cannot tell"
