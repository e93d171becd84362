"""What each command prints, for a person or as JSON."""

from itertools import groupby

from scenarist.cli.output import as_json as print_json
from scenarist.cli.output import diagnostic, plural, say
from scenarist.matches.match import Match, seat_number
from scenarist.runtime import narration
from scenarist.runtime.compiled.game import Game
from scenarist.runtime.compiled.memory import Tag
from scenarist.tools.tester.suite import Verdict

_MOST_REPEATS = 5


def story(match: Match, seat: str | None) -> None:
    viewer = seat_number(match.game, seat)
    told = (event for event in match.events if event.tag in (Tag.LINE, Tag.BOARD) and event.value == viewer)
    for event, alike in groupby(told):
        times = len(list(alike))
        if event.tag == Tag.BOARD:
            say(f"\n{event.text}\n")
        else:
            say(
                "\n".join([event.text] * times)
                if times <= _MOST_REPEATS
                else f"{event.text} ({times:,} times)"
            )


def keeps_secrets(game: Game, seat: str | None) -> bool:
    """Whether the seed and the count of decisions could tell this seat something."""
    return seat is not None and game.has_secrets is not False


def _last_line(match: Match, seat: str | None) -> str:
    result = match.result
    if result is None and keeps_secrets(match.game, seat):
        return "The game is unfinished."
    if result is None:
        return f"The game is unfinished after {plural(match.decisions, 'decision')}."
    return narration.result_in_words(match.game, result)


def run(match: Match, seat: str | None, as_json: bool, note: str = "") -> None:
    result, is_private = match.result, keeps_secrets(match.game, seat)
    if as_json:
        own = sum(event.tag == Tag.DECISION and event.parts[0] == seat for event in match.events)
        print_json(
            {
                "winners": result.winners if result else [],
                "ending": result and result.label,
                "grade": result and result.grade,
                **({} if match.game.scores is None else {"scores": result.scores if result else {}}),
                "decisions": own if is_private else match.decisions,
                "seed": None if is_private else match.seed,
                "log": [*match.log(seat), _last_line(match, seat)],
                **({"note": note} if note else {}),
            }
        )
        return
    say(match.game.title + f", seed {match.seed}" * (not is_private) + "\n", style="bold")
    story(match, seat)
    board, viewer = match.view(seat).board, seat_number(match.game, seat)
    told = [
        event.text for event in match.events if event.tag in (Tag.LINE, Tag.BOARD) and event.value == viewer
    ]
    if board and told[-1:] != [board]:
        say(f"\n{board}\n")
    say(_last_line(match, seat), style="bold")


def tests(verdict: Verdict, mutated: bool, as_json: bool) -> None:
    failures = [(outcome.name, outcome.failure) for outcome in verdict.tests if outcome.failure]
    passed = len(verdict.tests) - len(failures)
    if as_json:
        print_json(
            {
                "passed": passed,
                "failed": len(failures),
                "tests": [{"name": t.name, "ok": t.ok, "covers": t.covers} for t in verdict.tests],
                "mutants": verdict.mutants,
                "survivors": verdict.survivors,
                "diagnostics": [failure.to_json() for _, failure in failures],
            }
        )
        return
    if not verdict.tests:
        say(
            "There are no tests. They go in the game's own file, or beside it in NAME.test.scn.",
            style="yellow",
        )
    for name, failure in failures:
        say(f'Failed: "{name}"', style="bold red")
        diagnostic(failure, errors=False)
    for survivor in verdict.survivors:
        say(f"No test needs: {survivor}", style="yellow")
    if mutated:
        say(f"{plural(verdict.mutants, 'mutant')}, {plural(len(verdict.survivors), 'survivor')}")
    say(f"{passed} passed, {len(failures)} failed", style="bold red" if failures else "green")
