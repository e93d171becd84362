"""Says in a sentence whether the bots come out even. That is no verdict on the game itself."""

from collections.abc import Mapping

from scenarist.balance.batches import Job
from scenarist.balance.data import VerdictData, VerdictKind
from scenarist.balance.shares import MARGIN, Share, Standing, percent, team_title
from scenarist.balance.simulation import Summary
from scenarist.bots.seats import Bot
from scenarist.runtime.compiled.game import Game
from scenarist.support.diagnostics import listing

FEWEST_GAMES = 30
_NOTABLE = 0.1
# With this many wins, an even game is called even about five times in six.
_ENOUGH_WINS = 1200
_ONLY_THE_BOTS = "That is only how these bots fare: 'scenarist study' looks for better play."


def bots_in_words(game: Game, bots: Mapping[str, Bot]) -> str:
    if len(set(bots.values())) > 1:
        return listing([f"{bot} for {game.title_of(seat)}" for seat, bot in bots.items()])
    names = [str(bot) for bot in bots.values()]
    return "no bots" if not names else f"the {names[0]} bot" if len(names) == 1 else f"{names[0]} bots"


def verdict(job: Job, summary: Summary) -> VerdictData:
    game, bots, limit = job.game, job.bots, job.limit
    standing, played = Standing.of(game, summary), f"With {bots_in_words(game, bots)}"
    finished, cautions = sum(summary.endings.values()), _cautions(summary, bots, limit)
    if job.game.scores is not None:
        cautions.append("This verdict counts wins, whatever their size. The scores may tell another story.")

    def none(reason: str, is_up_to_the_bots: bool = True) -> VerdictData:
        said = f"{played}, there is no verdict: {reason}." + f" {_ONLY_THE_BOTS}" * is_up_to_the_bots
        return VerdictData(kind="none", sentence=said, cautions=[])

    if 2 * finished < summary.games:
        if summary.faults >= summary.unfinished:
            return none(
                f"{summary.faults:,} of {summary.games:,} games stopped on a fault in the rules", False
            )
        return none(
            f"{summary.unfinished:,} of {summary.games:,} games were unfinished after {limit:,} decisions"
        )
    if not game.seats:
        return none("this game has no seats", False)
    if finished >= FEWEST_GAMES and not standing.games:
        drawn = summary.draws == finished
        return none(
            f"{'all' if drawn else 'no seat won any of the'} {finished:,} finished games"
            + drawn * " were drawn"
        )
    gap = standing.gap
    if standing.games < FEWEST_GAMES or (gap.high > MARGIN and not gap.low):
        said = _too_few(game, summary, standing)
        return VerdictData(
            kind="too few games", sentence=f"{played}, {said}. {_ONLY_THE_BOTS}", cautions=cautions
        )
    said = (_against_the_game if standing.is_against_the_game else _between_teams)(game, standing)
    if not standing.is_against_the_game and 2 * standing.games < finished:
        cautions.append(f"No seat won in {percent(1 - standing.games / finished)} of the finished games.")
    if standing.shared > _NOTABLE * standing.games:
        share = percent(standing.shared / standing.games)
        cautions.append(f"Rivals shared {share} of the wins, and each has its part of those.")
    kind: VerdictKind = "even" if gap.high <= MARGIN else "uneven"
    return VerdictData(kind=kind, sentence=f"{played}, {said}. {_ONLY_THE_BOTS}", cautions=cautions)


def in_lines(found: VerdictData) -> str:
    """The sentence, for a terminal."""
    return found["sentence"].replace(f" {_ONLY_THE_BOTS}", f"\n{_ONLY_THE_BOTS}")


def _cautions(summary: Summary, bots: Mapping[str, Bot], limit: int) -> list[str]:
    cautions = []
    if summary.unfinished > _NOTABLE * summary.games:
        share = percent(summary.unfinished / summary.games)
        cautions.append(f"It leaves out the {share} of games that were unfinished after {limit:,} decisions.")
    if summary.faults:
        cautions.append(f"It leaves out the {percent(summary.faults / summary.games)} of games that faulted.")
    if len(set(bots.values())) > 1:
        cautions.append("The seats have different bots, so this measures the bots as much as the game.")
    elif any(bot.kind == "random" for bot in bots.values()):
        cautions.append("Random bots do not try to win, so people's results may be very different.")
    return cautions


def _too_few(game: Game, summary: Summary, standing: Standing) -> str:
    sample = "the sample is too small for a verdict"
    if not summary.games:
        return f"{sample}: no game was played to its end"
    wanted = max(_ENOUGH_WINS * summary.games / max(standing.games, 1), 4 * summary.games)
    advice = f"try --games {int(float(f'{wanted:.1g}'))}"
    if standing.games < FEWEST_GAMES:
        counted = "finished" if standing.is_against_the_game else "won by a seat"
        few = {0: "no game was", 1: "only one game was"}.get(
            standing.games, f"only {standing.games} games were"
        )
        return f"{sample}: {few} {counted}; {advice}"
    team = max(standing.shares, key=lambda team: standing.shares[team].share)
    share = standing.shares[team]
    spread = f"anywhere from {percent(share.low)} to {percent(share.high)}"
    whole = "finished games" if standing.is_against_the_game else "wins"
    return f"{sample}: the share of all {whole} for {team_title(game, team)} could be {spread}; {advice}"


def _against_the_game(game: Game, standing: Standing) -> str:
    ((team, share),) = standing.shares.items()
    who = "the player wins" if len(team) == 1 else "the players win"
    if standing.gap.high <= MARGIN:
        feel = "an even chance"
    else:
        feel = f"{_degree(share, 0.5)}{'easy' if share.share > 0.5 else 'hard'}"
    return f"winning is {feel}: {who} {share} of {standing.games:,} finished games"


def _degree(share: Share, fair: float) -> str:
    gap = abs(share.share - fair)
    return "very " if gap > 0.3 else "a little " if gap < 0.1 else ""


def _between_teams(game: Game, standing: Standing) -> str:
    fair, shares = standing.fair, standing.shares
    wins = f"of the {standing.games:,} wins"
    leader = standing.leader
    if standing.gap.high <= MARGIN:
        return f"play is even: the largest share, for {team_title(game, leader)}, is {shares[leader]} {wins}"
    last = min(shares, key=lambda team: shares[team].share)
    is_left_behind = len(shares) > 2 and fair - shares[last].high > max(shares[leader].low - fair, 0)
    team = last if is_left_behind or shares[leader].low <= fair else leader
    degree = {"very ": "heavily ", "a little ": "slightly ", "": ""}[_degree(shares[team], fair)]
    leaning = f"{degree}favours" if team == leader else f"is {degree}stacked against"
    equal = f", where an equal share is {percent(fair)}" if len(shares) > 2 else ""
    return f"play {leaning} {team_title(game, team)}, with {shares[team]} {wins}{equal}"
