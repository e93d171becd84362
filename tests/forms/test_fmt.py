import json
import re
import stat
from textwrap import dedent

import pytest
from forms_support import sample
from scratch import command, write

from scenarist.front import sources
from scenarist.support.diagnostics import ScenarioError, SourceFile
from scenarist.tools.forms import formatter
from scenarist.tools.forms.formatter import format_text, laid_out

MESSY = """


    game   "A  title"
    const a=-1+2*( 3 - - 4 )
    var   b :0 .. 9 by 3=0 ,hidden   #  as   written
    const c = [ 1,2 ]    # next



    table T(title:text):

          |name|title|
          |---|---|
          |猫|"a | b"|
          |longer||
    drawing   of Cell :
       |  X   . |
    procedure play( n:number ) :
         # first
         if not(n>1)and x . y [ 1 ]!=2 :
                 log  "{n  +  1}"


                 # last of the if
         # before the next
         side chooses x in(a)
              preferring highest x,then y
    victory:
       after play,by n:
          10..20:draw "x"
          5:    draw "y\""""
TIDY = """\
game "A  title"
const a = -1 + 2 * (3 - -4)
var b: 0..9 by 3 = 0, hidden  #  as   written
const c = [1, 2]              # next


table T(title: text):
  | name   | title   |
  | ------ | ------- |
  | 猫     | "a | b" |
  | longer |         |
drawing of Cell:
  |  X   . |
procedure play(n: number):
  # first
  if not (n > 1) and x.y[1] != 2:
    log "{n  +  1}"

    # last of the if
  # before the next
  side chooses x in (a)
    preferring highest x, then y
victory:
  after play, by n:
    10..20: draw "x"
    5:      draw "y"
"""


def test_there_is_one_layout():
    assert format_text(dedent(MESSY)) == TIDY
    assert format_text(TIDY) == TIDY


def test_every_construct_comes_back_from_another_layout():
    text = sample("every-construct.scn")
    wide = re.sub(r"(?m)^ +", lambda found: "\t" * (len(found[0]) // 2), text).replace("\n", "  \r\n")
    assert format_text(wide) == text


def test_bundled_files_have_the_layout(full):
    paths = [path for folder in sources.BUNDLED_FOLDERS.values() for path in sources.files_in(folder)]
    assert len(paths) > 200
    texts = {path: path.read_text(encoding="utf-8") for path in (paths if full else paths[::5])}
    assert [str(path) for path, text in texts.items() if laid_out(SourceFile("", text)) != text] == []


@pytest.mark.parametrize("slip", [("1 + 2", "1 - 2"), ("  # why", "")])
def test_a_layout_that_loses_something_is_refused(monkeypatch, slip):
    monkeypatch.setattr(formatter, "laid_out", lambda file: laid_out(file).replace(*slip))
    with pytest.raises(ScenarioError, match="nothing is written"):
        format_text("const a = 1+2 # why\n")


def test_the_command_checks_writes_and_leaves_faulty_files_alone(tmp_path):
    real = write(tmp_path, "const a=1", "elsewhere/real.scn")
    real.chmod(0o640)
    broken = write(tmp_path, "const b  = \n", "my game/broken.scn")
    foreign = write(tmp_path, "site:   x  \n", "my game/mkdocs.yml")
    ours = write(tmp_path, "game: G  \n", "my game/ours.yaml")
    link = tmp_path / "my game" / "link.scn"
    link.symlink_to(real)

    checked = command("fmt", "--check", "--json", "my game", folder=tmp_path)
    assert (checked.returncode, real.read_text()) == (1, "const a=1")
    assert json.loads(checked.stdout)["changed"] == ["my game/link.scn", "my game/ours.yaml"]

    done = command("fmt", "my game", folder=tmp_path)
    assert done.returncode == 1 and "broken.scn:1:" in done.stderr
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode), link.is_symlink()) == (
        "const a = 1\n",
        0o640,
        True,
    )
    assert [path.read_text() for path in (broken, foreign, ours)] == [
        "const b  = \n",
        "site:   x  \n",
        "game: G\n",
    ]
    assert [path.name for path in real.parent.iterdir()] == ["real.scn"]
    assert command("fmt", "--check", real).returncode == 0


def test_the_endings_of_a_table_of_results_start_in_one_column():
    text = dedent("""\
        game "Results"
        victory:
          after play, by score:
            [50, 60]: red wins "rich"
            1..40:    draw "even"
            0:        blue wins "poor"
        """)
    assert format_text(re.sub(": +", ": ", text)) == text
