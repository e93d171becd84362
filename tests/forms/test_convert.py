import json
import shutil

import pytest
from forms_support import SAMPLES, log_of
from scratch import IDLE, START, command, write

from scenarist import pipeline
from scenarist.front import sources
from scenarist.passes.printer import printed
from scenarist.support.diagnostics import ScenarioError, UsageError
from scenarist.support.nesting import with_room
from scenarist.tools.forms.convert import converted
from scenarist.tools.tester.suite import run_tests

QUICK = ("classics/othello", "classics/kuhn-poker")


def convert(target, output):
    converted(target, output).write()
    return output


def meaning(target):
    """All its code and data. That tells more than a few moves do, and sooner."""
    _, program = with_room(
        lambda: pipeline.checked(sources.locate(target), sources.Files(), pipeline.AS_WRITTEN)
    )
    tables = [(table.name, table.rows, table.titles) for table in program.tables.values()]
    return printed(program), tables, [(field.title, field.start, field.cells) for field in program.fields]


@pytest.mark.parametrize(
    "name",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.full) for name in sources.bundled()],
)
def test_a_bundled_game_goes_there_and_back(tmp_path, name):
    there = convert(name, tmp_path / "one" / "game.yaml")
    back = convert(there, tmp_path / "two" / "other.scn")
    assert {path.name for path in there.parent.iterdir()} <= {"game.yaml", "game.test.yaml"}
    assert "scn: |" not in there.read_text(encoding="utf-8")
    written = meaning(name)
    for made in (there, back):
        assert meaning(made) == written
        assert name not in QUICK or log_of(made, decisions=40) == log_of(name, decisions=40)
        assert len(pipeline.test_plan(made)[0]) == len(pipeline.test_plan(name)[0])


def test_comments_and_layout_come_back(tmp_path):
    back = convert(convert(SAMPLES / "café.scn", tmp_path / "a.yaml"), tmp_path / "b.scn")
    assert back.read_bytes() == (SAMPLES / "café.scn").read_bytes()
    assert (
        (tmp_path / "a.yaml").read_text(encoding="utf-8").startswith("# yaml-language-server: $schema=file:")
    )


def test_the_result_needs_nothing_of_the_old_folder(tmp_path):
    old = tmp_path / "old"
    write(old, START + 'const a = 1\nprocedure play:\n  log "{a} {b} {x.n}"\n  draw "over"', "base.scn")
    write(old, 'module "M" extends "base"\nset a = 2', "more.scn")
    write(old, 'const b = 3  # three\ntable T(n: 0..9): rows from "t.csv"', "sub/part.scn")
    write(old, "Name;N\nx;4", "sub/t.csv")
    write(old, 'test "a" with use "more":\n  expect a == 2', "sub/mine.test.scn")
    mine = write(
        old, 'scenario "Mine" extends "../base"\nuse "more"\nwhen yes: include "part"', "sub/mine.scn"
    )
    made = convert(mine, tmp_path / "new" / "mine.yaml")
    shutil.rmtree(old)
    assert log_of(made) == ["2 3 4"]
    assert [test.ok for test in run_tests(made, engine="python").tests] == [True]
    assert "# three" in made.read_text(encoding="utf-8")


def test_a_base_that_is_still_in_reach_is_not_copied(tmp_path):
    write(tmp_path, START + IDLE, "base.scn")
    mine = write(tmp_path, 'scenario "Mine" extends "base"', "mine.scn")
    (text,) = converted(mine, tmp_path / "mine.yaml").texts.values()
    assert text.endswith("extends: base\n")


def test_no_input_and_no_unnamed_file_is_overwritten(tmp_path):
    mine = write(tmp_path, START + IDLE + 'include "part"', "mine.scn")
    part = write(tmp_path, "const a = 1", "part.scn")
    (tmp_path / "link.yaml").symlink_to(mine)
    for output in (mine, part, tmp_path / "link.yaml"):
        with pytest.raises(UsageError, match="is an input"):
            converted(mine, output)
    write(tmp_path, 'test "a": expect a == 1', "mine.test.scn")
    theirs = write(tmp_path, "# mine\n", "out.test.yaml")
    done = command("convert", "mine.scn", "-o", "out.yaml", "--json", folder=tmp_path)
    assert json.loads(done.stdout) == {"file": "out.yaml", "also": [], "kept": "out.test.yaml"}
    assert theirs.read_text() == "# mine\n"


def test_a_faulty_file_is_not_converted(tmp_path):
    with pytest.raises(ScenarioError, match="ends too soon"):
        converted(write(tmp_path, START + "const a = 1 +"), tmp_path / "out.yaml")
    with pytest.raises(UsageError, match="which form"):
        converted("classics/pig", tmp_path / "out.txt")
