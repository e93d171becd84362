"""What each command prints, for a person or as JSON."""

from itertools import groupby

from scenarist.cli.output import as_json as print_json
from scenarist.cli.output import diagnostic, plural, say
from scenarist.matches.match import Match, seat_number
from scenarist.runtime import narration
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


def _last_line(match: Match) -> str:
    result = match.result
    if result is None:
        return f"The game is unfinished after {plural(match.decisions, 'decision')}."
    return narration.result_in_words(match.game, result)


def run(match: Match, seat: str | None, as_json: bool) -> None:
    result = match.result
    if as_json:
        print_json(
            {
                "winners": result.winners if result else [],
                "ending": result and result.label,
                "grade": result and result.grade,
                **({} if match.game.scores is None else {"scores": result.scores if result else {}}),
                "decisions": match.decisions,
                "seed": match.seed,
                "log": [*match.log(seat), _last_line(match)],
            }
        )
        return
    say(f"{match.game.title}, seed {match.seed}\n", style="bold")
    story(match, seat)
    board = match.view(seat).board
    if board and not (match.events and match.events[-1].text == board):
        say(f"\n{board}\n")
    say(_last_line(match), style="bold")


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
