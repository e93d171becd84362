"""The `learn` command."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from scenarist.balance.batches import WorkersLost
from scenarist.balance.learning.appraisal import MOST_HABITS, Appraisal, Figure, Shift, distinct
from scenarist.balance.learning.arena import Arena, build
from scenarist.balance.learning.course import Course
from scenarist.balance.learning.school import Aim, Lesson, School
from scenarist.balance.learning.telling import Habit
from scenarist.bots.seats import seat_number
from scenarist.cli import flags, output, simulate
from scenarist.cli.parameters import Option
from scenarist.front.link.setup import Setup
from scenarist.language.make import in_words
from scenarist.matches.match import seed_or_any
from scenarist.support.diagnostics import UsageError, listing
from scenarist.support.outputs import Kind, Output
from scenarist.support.paths import command_line

_MOST_FAULTS = 3


def learn(
    target: flags.Target,
    setup: flags.SetUp,
    file: Annotated[Path, Option("--output", "-o", metavar="FILE.scn", help="The bot's file.")],
    seats: Annotated[
        Sequence[str], Option("--for", metavar="SEAT", help="A seat that learns against the usual bots.")
    ] = (),
    games: Annotated[int | None, Option(within=(1, 10**9), help="How many to play in all.")] = None,
    from_nothing: Annotated[bool, Option("--from-nothing", help="Do without the written strategy.")] = False,
    aim: Annotated[Aim | None, Option(help="What the bot plays for.")] = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    seed: flags.Seed = None,
    force: flags.Force = False,
    as_json: flags.Json = False,
) -> None:
    written = Output(file, Kind.BOT, force)
    try:
        with simulate.workers(jobs, scheduler) as spread, _arena(target, setup, spread, seats, aim) as arena:
            with output.progress("Looking at the game", None):
                school, named = School(arena), tuple(dict.fromkeys(seats))
                lesson = Lesson(
                    named or tuple(arena.game.seats),
                    games or 0,
                    seed_or_any(seed),
                    beside=not from_nothing,
                    aim=aim,
                )
                course = Course(school, lesson if named else replace(lesson, opponents=None))
            with output.progress("Learning", 1) as advance:
                course.run(advance)
    except WorkersLost as problem:
        simulate.leave(True, str(problem), failed=True)
    written.write(
        course.text(
            [_origin(course), *(line for found in course.appraisals for line in _about(course, found))]
        )
    )
    faults = distinct(course.faults)[:_MOST_FAULTS]
    if as_json:
        output.as_json({"file": str(file), **_data(course), "diagnostics": [one.to_json() for one in faults]})
    else:
        _show(
            course,
            command_line(
                "scenarist",
                "simulate",
                *simulate.set_up_words(target, setup),
                "--bot",
                f"{course.lesson.seats[0]}={file}",
            ),
            file,
        )
        for fault in faults:
            output.diagnostic(fault)
    simulate.leave(course.interrupted, course.trouble, failed=bool(faults))


def _arena(
    target: str, setup: Setup, spread: simulate.Spread, seats: Sequence[str], aim: Aim | None
) -> Arena:
    with output.progress("Compiling", None):
        game = build(target, setup)[0]
        for seat in seats:
            seat_number(game, seat)
        if not game.seats:
            raise UsageError(f"Nobody plays a side of '{game.title}', so there is nothing to learn.")
        if aim == "scores" and game.scores is None:
            raise UsageError(f"'{game.title}' gives no scores. Leave out --aim.")
        return Arena(target, setup, spread)


def _origin(course: Course) -> str:
    stopped = ", and stopped early" * course.interrupted
    return f"Learned from {output.plural(course.games, 'game')}, with seed {course.lesson.seed}{stopped}."


def _told(found: Appraisal) -> list[tuple[Habit, Figure | None]]:
    told = [(habit, found.worths.get(habit)) for habit in found.habits[:MOST_HABITS]]
    return sorted(told, key=lambda entry: -entry[1].value if entry[1] else 0)


def _shifted(shift: Shift) -> str:
    return f"{in_words(f'{shift.choice} {shift.row}'.strip())} {shift.before:.1f} to {shift.after:.1f}"


def _about(course: Course, found: Appraisal) -> Iterator[str]:
    whose = f"For {listing(list(found.plans))}, " * (len(course.appraisals) > 1)
    for habit, worth in _told(found):
        yield f"{whose}{habit.words}." + (f" Worth {course.shown(worth, is_change=True)}." if worth else "")


def _show(course: Course, command: str, file: Path) -> None:
    game = course.school.arena.game
    output.say(output.text(game.title, "bold"), f". {_origin(course)}")
    for found in course.appraisals:
        output.say()
        for seat, gain in found.gains.items():
            (drawn_before, drawn), usual = found.draws[seat], course.school.arena.usual
            has_draws = course.aim == "wins" and max(drawn_before, drawn) >= 0.005
            does = "has a share of" if has_draws else "wins" if course.aim == "wins" else "scores"
            output.say(
                f"Among {usual} bots, {game.title_of(seat)} {does} ",
                output.text(course.shown(found.after[seat]), "bold"),
                f" with its plan, and {course.shown(found.before[seat])} without.",
                " That is no clear gain." * (gain.low <= 0 <= gain.high),
                " That is a loss, so learn from more games." * (gain.high < 0),
            )
            if has_draws:
                output.say(
                    f"  A draw is shared: {drawn:.0%} of games with the plan, and {drawn_before:.0%} without."
                )
            if shifts := found.shifts[seat]:
                output.say(f"  Times a game, from and to: {'; '.join(map(_shifted, shifts))}.")
        if not found.habits:
            output.say(
                f"Nothing was found that helps {listing([game.title_of(seat) for seat in found.plans])}."
            )
        elif found.worths:
            against = " against the others' plans" * (course.lesson.opponents is None and len(game.seats) > 1)
            output.say(f"What it does, and what it loses without that{against}:")
        output.table(
            [(course.shown(worth, True) if worth else "", habit.words) for habit, worth in _told(found)], "  "
        )
        if more := len(found.habits[MOST_HABITS:]):
            output.say(f"  It has {output.plural(more, 'slighter habit')} too.")
        if found.unfinished:
            output.say(f"{output.plural(found.unfinished, 'game')} went on too long, and counted as lost.")
    output.say()
    output.say("One plan is no verdict on the game, since it may have a reply. 'scenarist study' gives one.")
    output.say(f"Wrote {file}. Try: {command}")


def _data(course: Course) -> dict[str, object]:
    def figure(found: Figure | None) -> dict[str, float] | None:
        return found and {key: round(part, 4) for key, part in found._asdict().items()}

    seats = {
        seat: {
            "before": figure(found.before.get(seat)),
            "after": figure(found.after.get(seat)),
            "draws": dict(zip(("before", "after"), found.draws[seat], strict=True))
            if seat in found.draws
            else None,
            "gain": figure(found.gains.get(seat)),
            "shifts": [shift._asdict() for shift in found.shifts.get(seat, ())],
            "plan": [{"text": habit.words, "worth": figure(worth)} for habit, worth in _told(found)],
        }
        for found in course.appraisals
        for seat in found.plans
    }
    lesson = course.lesson
    return {
        "games": course.games,
        "seed": lesson.seed,
        "aim": course.aim,
        "interrupted": course.interrupted,
        "seats": seats,
    }
