"""The server's replies, without a socket."""

import pytest
from scratch import compiled
from starlette.testclient import TestClient
from table import GAMES_WITH_SECRETS, played, twins

from scenarist import pipeline
from scenarist.table.saves import set_streams, streams_of
from scenarist.web.app import Site
from scenarist.web.table import Table


def seated(session, host="127.0.0.1"):
    """A client for each seat."""
    site = Site(Table(session), host)
    return {
        seat: TestClient(site.app, f"http://127.0.0.1:8400/seat/{key}/")
        for seat, key in site.table.keys.items()
    }


def act(client, deed, *parts, token=None):
    return client.post(deed, json={"token": token or client.get("state").json()["token"], "parts": parts})


@pytest.fixture
def seats():
    return seated(played(pipeline.load("classics/tic-tac-toe"), 0))


def all_replies(session, seat):
    # A new deal also changes the dice to come, but the whims of a seat's own bot are no secret from it.
    machine = session._match.machine
    streams = streams_of(machine)
    streams[session.game.sides.index(seat) + 1] = 1
    set_streams(machine, streams)
    client = seated(session)[seat]
    state = client.get("state")
    replies = [client.get(""), state, client.get("rules"), client.get("review/0?all"), act(client, "why")]
    for option in (state.json()["prompt"] or {"options": []})["options"][:3]:
        replies.append(act(client, "options", option["answer"]))
    replies += [act(client, "hint"), act(client, "choose", "no such thing")]
    return [(reply.status_code, reply.headers.raw, reply.content) for reply in replies]


@pytest.mark.parametrize("name", GAMES_WITH_SECRETS)
def test_replies_stay_the_same_when_only_secrets_change(name, full):
    changes = 0
    for seat, look in twins(pipeline.load(name), (0, 3, 12, 40, 150) if full else (0, 12)):
        changed, before, after = look(lambda session, seat=seat: all_replies(session, seat))
        assert before == after
        changes += changed
    assert changes


def test_a_secret_choice_does_not_move_another_seats_version(tmp_path):
    body = 'procedure play:\n  repeat 3: red secretly chooses n in 1..3\n  draw "over"'
    seats = seated(played(compiled(tmp_path, body), 0))
    before = seats["blue"].get("state").content
    assert act(seats["red"], "choose", 2).json()["log"]
    assert seats["blue"].get("state").content == before


def test_a_doubled_or_stale_click_is_refused_and_changes_nothing(tmp_path):
    body = 'procedure play:\n  repeat 3: red chooses n in 1..3 saying "take {n}"\n  draw "over"'
    red = seated(played(compiled(tmp_path, body), 0))["red"]
    token = red.get("state").json()["token"]
    assert act(red, "choose", 2, token=token).status_code == 200
    for deed in ("choose", "undo", "auto", "options", "hint"):
        again = act(red, deed, 2, token=token)
        assert (again.status_code, again.json()) == (409, {"refusal": "The game has moved on since then."})
    assert red.get("state").json()["log"] == ["Red: take 2."]


def test_a_reply_is_compressed_and_holds_only_the_end_of_the_log(tmp_path):
    body = """
        var told: 0..9000
        procedure play:
          repeat:
            red chooses n in 1..3 saying "go on"
            for line in 1..500: log "Line {told + line}."
            told += 500
    """
    red = seated(played(compiled(tmp_path, body), 0))["red"]
    replies = [act(red, "choose", 1) for _ in range(8)]
    assert {reply.headers["content-encoding"] for reply in replies} == {"gzip"}
    assert len(replies[2].content) == len(replies[7].content)
    last = replies[7].json()
    assert (last["log"][-1], last["log_from"], last["new_from"]) == ("Line 4000.", 3908, 3507)
    assert red.get("log/3").json() == {"log": ["Red: go on.", "Line 1.", "Line 2."], "log_from": 0}


def test_a_seat_cannot_move_for_another(seats):
    assert seats["noughts"].get("state").json()["prompt"] is None
    for deed in ("choose", "options", "hint", "auto"):
        assert act(seats["noughts"], deed, "a1").json() == {"refusal": "It is not your turn."}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"\xff", 400),
        (b"[" * 9000, 400),
        (b'{"parts": ["a1"]}', 400),
        (b'{"token": "x", "parts": [[]]}', 400),
        (b'{"token": "x", "parts": "a1"}', 400),
        (b'{"token": "\\ud800", "parts": []}', 409),
        (b" " * 20_000, 413),
    ],
    ids=lambda given: str(given)[:30],
)
def test_a_malformed_request_is_refused(seats, body, status):
    assert seats["crosses"].post("choose", content=body).status_code == status


def test_only_a_seats_own_link_opens_the_game(seats):
    client = seats["crosses"]
    for path in ("/", "/seat/crosses/", "/seat/é/state", "/seat/crosses/rules", "/page/app.py"):
        assert client.get(f"http://127.0.0.1:8400{path}").status_code == 404
    assert client.base_url != seats["noughts"].base_url
    headers = client.get("").headers
    assert headers["referrer-policy"] == "no-referrer"
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")


@pytest.mark.parametrize(
    ("listening", "headers", "status"),
    [
        ("127.0.0.1", {"host": "localhost:9000"}, 200),
        ("127.0.0.1", {"host": "game.example"}, 403),
        ("127.0.0.1", {"host": "["}, 403),
        ("127.0.0.1", {"host": "192.0.2.7:8400"}, 403),
        ("0.0.0.0", {"host": "192.0.2.7:8400"}, 200),
        ("0.0.0.0", {"host": "game.example"}, 403),
        ("127.0.0.1", {"origin": "http://127.0.0.1:8400"}, 200),
        ("127.0.0.1", {"origin": "http://127.0.0.1:9000"}, 403),
        ("127.0.0.1", {"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(listening, headers, status):
    client = seated(played(pipeline.load("classics/tic-tac-toe"), 0), listening)["crosses"]
    order = {"token": client.get("state").json()["token"], "parts": ["a1"]}
    assert client.post("choose", json=order, headers=headers).status_code == status
    assert bool(client.get("state").json()["log"]) == (status == 200)


def test_secrets_are_shown_only_when_the_game_is_over_and_then_it_stays_over():
    seats = seated(played(pipeline.load("classics/kuhn-poker"), 0))
    opener = seats["opener"]
    assert opener.get("review/0?all").status_code == 409
    act(opener, "choose", "bet")
    assert (
        act(seats["dealer"], "choose", "fold").json()["ending"]
        == "A win for Opener: fold. Scores: Opener 1, Dealer -1."
    )

    def dealers_card(path):
        return opener.get(path).json()["sides"][1]["piles"][0]["cards"][0]["id"]

    assert dealers_card("review/0") is None
    assert dealers_card("review/0?all").startswith("Card:")
    assert opener.get("review/99").json()["step"] == 2
    assert act(seats["dealer"], "undo").json() == {"refusal": "The game is over."}


def test_an_error_in_a_look_is_told_and_play_goes_on(tmp_path):
    body = """
        var n: 0..3
        look: figure "Share": 6 / n
        procedure play:
          red chooses more in 1..3
          n = more
          red chooses side in Side
          draw "over"
    """
    red = seated(played(compiled(tmp_path, body), 0))["red"]
    assert [problem["where"] for problem in red.get("state").json()["problems"]] == ["scratch.scn, line 4"]
    state = act(red, "choose", 2).json()
    assert (state["problems"], state["table"]["figures"][0]["words"]) == ([], "3")
