"""The `serve` command, over a socket."""

import json
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from scratch import command, game_file
from serving import served

from scenarist import pipeline
from scenarist.web.links import Links, recall, remember

COUNTING = """
    const most = {most}
    procedure play:
      repeat: red chooses n in 1..most saying "take {{n}}"
"""


def client(link):
    return httpx.Client(base_url=link, trust_env=False, timeout=60)


def choose(seat, *parts):
    return seat.post("choose", json={"token": seat.get("state").json()["token"], "parts": parts}).json()


def test_a_killed_server_loses_nothing(tmp_path):
    file = tmp_path / "game.json"
    with served(tmp_path, "classics/pig", "--bot", "blue=random", "--save", file) as (process, links):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/seat/[\w-]{24}/", links["red"])
        with client(links["red"]) as red:
            before = choose(red, "throw")
        process.kill()
        assert process.stdout.read() == ""
    assert links["red"].split("/")[-2] not in file.read_text()
    with served(tmp_path, "--resume", file) as (process, again), client(links["red"]) as red:
        assert (again, red.get("state").json()) == (links, before)
        twice = command("serve", "--resume", file)
        assert (twice.returncode, "Is the game still being served?" in twice.stderr) == (2, True)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert "Traceback" not in process.stderr.read()


@pytest.mark.full
def test_new_links_end_the_old_ones_for_good(tmp_path):
    file, given = tmp_path / "game.json", []
    for words in (["classics/pig", "--save"], ["--new-links", "--resume"], ["--resume"]):
        with served(tmp_path, "--bot", "blue=random", *words, file) as (_, links):
            given.append(links["red"].split("/")[-2])
    assert given[0] != given[1] == given[2]


def test_links_are_private_and_follow_a_moved_save_but_no_copy_or_other_game(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENARIST_LINKS", str(tmp_path / "links"))
    game, first, second = pipeline.load("classics/pig"), tmp_path / "first.json", tmp_path / "second.json"
    kept = Links("127.0.0.1", 8400, {"red": "r" * 24, None: "s" * 24})
    first.touch()
    remember(game, 7, first, kept)
    (file,) = (tmp_path / "links").iterdir()
    assert [path.stat().st_mode & 0o777 for path in (file.parent, file)] == [0o700, 0o600]
    assert [recall(game, 7, first), recall(game, 8, first), recall(game, 7, second)] == [kept, None, None]
    first.rename(second)
    assert recall(game, 7, second) == kept
    for damaged in ("{", file.read_text().replace("r" * 24, "")):
        file.write_text(damaged)
        assert recall(game, 7, first) is None


def test_a_thinking_bot_blocks_no_request_nor_ctrl_c(tmp_path):
    """A million simulations of this game would take hours."""
    body = """
        procedure play:
          repeat 4000:
            for side in Side: side chooses n in 1..9 saying "take {n}"
          draw "over"
    """
    with (
        served(tmp_path, game_file(tmp_path, body), "--bot", "blue=mcts:1000000") as (process, links),
        client(links["red"]) as red,
        ThreadPoolExecutor() as pool,
    ):
        before = red.get("state").json()
        move = pool.submit(red.post, "choose", json={"token": before["token"], "parts": [4]})
        state = red.get("state", params={"since": before["version"]}).json()
        assert (state["log"], state["is_thinking"], state["is_over"]) == (["Red: take 4."], True, False)
        assert red.get("rules").status_code == 200
        assert [red.get(path).status_code for path in ("review/0?all", "log/9?all")] == [409, 409]
        undone = red.post("undo", json={"token": state["token"]})
        assert undone.json() == {"refusal": "Wait until the bot has chosen."}
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), move.result().status_code) == (130, 503)
        assert "Traceback" not in process.stderr.read()
    assert len(json.loads((tmp_path / "scratch-1.json").read_text())["decisions"]) == 1


def test_watching_shows_errors_then_reloads_and_keeps_the_choices_that_hold(tmp_path):
    file = game_file(tmp_path, COUNTING.format(most=3))
    with served(tmp_path, file, "--watch", "--bot", "blue=random") as (_, links), client(links["red"]) as red:

        def after_saving(most):
            version = red.get("state").json()["version"]
            game_file(tmp_path / "draft", COUNTING.format(most=most)).replace(file)
            return red.get("state", params={"since": version}).json()

        choose(red, 1)
        choose(red, 3)
        broken = after_saving("tree")
        assert ([found["where"] for found in broken["problems"]], len(broken["log"])) == (
            ["scratch.scn, line 3"],
            2,
        )
        wider = after_saving(4)
        assert (wider["problems"], len(wider["prompt"]["options"]), len(wider["log"])) == ([], 4, 2)
        assert after_saving(2)["log"] == ["Red: take 1."]
        assert after_saving(3)["log"] == ["Red: take 1.", "Red: take 3."]
    assert len(json.loads((tmp_path / "scratch-1.json").read_text())["decisions"]) == 2


def test_a_port_in_use_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = command("serve", "classics/pig", "--port", port)
    assert (done.returncode, f"Port {port} is in use." in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Name a game"),
        (["--watch", "--resume", "game.json"], "--watch takes no --resume"),
        (["classics/pig", "--bot", "green=random"], "no seat 'green'"),
    ],
)
def test_a_wrong_call_is_explained(tmp_path, arguments, words):
    done = command("serve", *arguments, folder=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True)
