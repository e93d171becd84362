"""Every example in the manual works. `examples.py` tells how they are marked."""

import pytest
from examples import PAGES, blocks_in, missing_line
from following import check_alone, check_form, follow, is_alone

# tests/lint/test_examples.py proves the examples of this page, which is written from them.
BLOCKS = {p.stem: blocks_in(p.read_text(encoding="utf-8")) for p in PAGES if p.name != "codes.md"}
# Their commands are benchmarks, so they are parsed but not run.
MEASUREMENTS = ("performance", "limits")
# Each builds a Wizard Kings scenario, which is slow to compile. Their small examples are in the quick run.
SLOW_PAGES = ("wizard-kings-maps", "language", "wizard-kings")


def case(page, block):
    marks = [pytest.mark.full] if 'extends "wizard-kings' in block.text else []
    return pytest.param(block, id=f"{page}:{block.line}", marks=marks)


@pytest.mark.parametrize("page", BLOCKS)
def test_every_block_is_run_or_is_output(page):
    for block in BLOCKS[page]:
        try:
            check_form(block)
        except Exception as problem:
            pytest.fail(f"{page}.md:{block.line}: {problem!r}", pytrace=False)


@pytest.mark.parametrize("block", [case(page, b) for page in BLOCKS for b in BLOCKS[page] if is_alone(b)])
def test_example(block, tmp_path):
    check_alone(block, tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.full] if page in SLOW_PAGES else [])
        for page in BLOCKS
        if page not in MEASUREMENTS and not all(map(is_alone, BLOCKS[page]))
    ],
)
def test_page(page, tmp_path, full):
    follow(BLOCKS[page], tmp_path, full)


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```\nsides red\n```", "name its language"),
        ("    pip install it", "nothing runs"),
        ("```sh\nscenarist lint a.scn --loud\n```", "--loud"),
        ("<!-- exmaple -->\n```scn\n```", "unknown comment"),
        ("<!-- not run: too hard -->\n```scn\n```", "can be run"),
        ("```scn\nconst a = b\n```", "unknown-name"),
        ("```scn\nvar n: 0..5\nprocedure play:\n  repeat: n += 1\n```", "range|cannot-end"),
        ('<!-- example\ntest "sum": expect a == 2\n-->\n```scn\nconst a = 1\n```', "sum"),
        ("```console\n$ scenarist list\nno such game\n```", "was not printed"),
        ("```console\n$ scenarist lint nothing.scn\n```", "nothing.scn"),
    ],
)
def test_a_wrong_example_is_caught(page, complaint, tmp_path):
    (block,) = blocks_in(page)
    with pytest.raises(Exception, match=complaint):
        check_form(block)
        check_alone(block, tmp_path) if is_alone(block) else follow([block], tmp_path, full=False)


def test_output_is_matched_in_order():
    assert missing_line(["a ... c", "...", "d  1"], "a b c\nx\nd 1") is None
    assert missing_line(["d", "a"], "a\nd") == "a"
    assert missing_line(["won 12.5%"], "won 3.0%") == "won 12.5%"
    assert missing_line(["won 12.5%"], "won 3.0%", figures_vary=True) is None
