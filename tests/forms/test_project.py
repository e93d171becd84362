import os

import pytest
from forms_support import faults
from scratch import IDLE, START, write

from scenarist import pipeline
from scenarist.front.link.setup import Setup
from scenarist.support.diagnostics import ScenarioError, UsageError

SECRET = "swordfish"


@pytest.fixture
def project(tmp_path):
    for name in ("private.scn", "private.csv", "project/notes.txt"):
        write(tmp_path, f"{SECRET} !", name)
    folder = tmp_path / "project"
    (folder / "link.scn").symlink_to(tmp_path / "private.scn")
    (folder / "link.csv").symlink_to(tmp_path / "private.csv")
    (folder / "notes.scn").symlink_to(folder / "notes.txt")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.scn")
    os.mkfifo(folder / "pipe.csv")
    return folder


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('include "../private"', "outside"),
        ('use "../private"', "outside"),
        ('include "link"', "outside"),
        ('include "up/private"', "outside"),
        ('include "{above}/private"', "absolute"),
        ('test "t" with use "{above}/private": nothing', "absolute"),
        ('include "notes"', "another kind of file"),
        ('include "notes.txt"', "no file"),
        ('include "pipe"', "a pipe"),
        ('table T: rows from "../private.csv"', "outside"),
        ('table T: rows from "link.csv"', "outside"),
        ('table T: rows from "{above}/private.csv"', "absolute"),
        ('table T: rows from "notes.txt"', "not a table file"),
        ('table T: rows from "pipe.csv"', "a pipe"),
    ],
)
def test_only_the_projects_own_files_are_read(project, line, cause):
    (found,) = faults(write(project, START + IDLE + line.format(above=project.parent)))
    assert cause in found.message and found.place.line == 4
    assert SECRET not in repr(found)


@pytest.mark.parametrize("name", ["../private", "link"])
def test_extends_shows_nothing_of_what_is_no_game(project, name):
    (found,) = faults(write(project, f'scenario "S" extends "{name}"'))
    assert "outside" in found.message and SECRET not in repr(found)


def test_a_test_file_may_not_lead_outside(project):
    (project / "scratch.test.scn").symlink_to(project.parent / "private.scn")
    with pytest.raises(ScenarioError, match="outside"):
        pipeline.test_plan(write(project, START + IDLE))


def test_a_pipe_is_no_target(project):
    with pytest.raises(UsageError, match="a pipe"):
        pipeline.load(project / "pipe.scn")


@pytest.mark.parametrize(
    ("base", "name"), [("base", "../base"), ("base/base", "../base"), ("rules/game", "../rules/game")]
)
def test_a_scenario_may_extend_a_game_above_or_beside_its_folder(tmp_path, base, name):
    path = write(tmp_path, START + IDLE + 'include "part"', f"{base}.scn")
    write(path.parent, "const a = 1", "part.scn")
    write(path.parent, 'module "M"\nset a = 2', "modules/more.scn")
    assert faults(write(tmp_path, f'scenario "S" extends "{name}"\nuse "modules/more"', "sub/mine.scn")) == []


def test_a_marker_widens_the_project_and_the_cache_notices(tmp_path):
    write(tmp_path, "const a = 1", "shared/part.scn")
    mine = write(tmp_path, START + IDLE + 'include "../shared/part"', "sub/mine.scn")
    assert len(faults(mine)) == 1
    marker = write(tmp_path, "", "scenarist.project")
    assert faults(mine) == []
    marker.unlink()
    assert len(faults(mine)) == 1


def test_a_marker_is_a_fence_too(tmp_path):
    write(tmp_path, START + IDLE, "base.scn")
    write(tmp_path, "", "sub/scenarist.project")
    (found,) = faults(write(tmp_path, 'scenario "S" extends "../base"', "sub/mine.scn"))
    assert "outside" in found.message


def test_a_module_from_the_command_line_may_be_anywhere(tmp_path):
    module = write(tmp_path, "module: M\ndeclarations: [{sides: green}]", "far/more.yaml")
    assert (
        "green"
        in pipeline.load(write(tmp_path, START + IDLE, "a/b/mine.scn"), Setup(modules=(str(module),))).seats
    )


def test_a_name_finds_its_file_however_accents_and_dashes_are_stored(tmp_path):
    write(tmp_path, "const a = 1", "my cafe\u0301-part.scn")
    assert faults(write(tmp_path, START + IDLE + 'include "my caf\u00e9\u2013part"')) == []


@pytest.mark.parametrize(("last", "circle"), [("a", "a needs b needs a."), ("b", "b needs b.")])
def test_a_circle_is_named(tmp_path, last, circle):
    write(tmp_path, 'include "b"', "a.scn")
    write(tmp_path, f"declarations: [{{include: {last}}}]", "b.yaml")
    (found,) = faults(write(tmp_path, START + IDLE + 'include "a"'))
    assert found.message.endswith(f": {circle}")
