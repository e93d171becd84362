"""The `serve` command, over a socket."""

import json
import re
import signal
import socket

import httpx
import pytest
from scratch import command, game_file
from serving import served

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
    with served(tmp_path, "--resume", file) as (process, links), client(links["red"]) as red:
        assert red.get("state").json() == before
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
        assert "Traceback" not in process.stderr.read()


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
