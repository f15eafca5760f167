"""A loopback server that gives scripted replies, and the providers' shapes filled with made-up matches."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple

import pytest

from ledger.fetching import client, keys
from tests.fictional import SATURDAY

SECRET = "0123abcd4567secret"
HEADER = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG\n"
SEASON = f"{HEADER}X0,16/08/2025,15:00,Ash,Birch,2,0,1,0\n"


class Says(NamedTuple):
    body: object = ""
    status: int = 200
    headers: dict | None = None


class Server:
    """Each path has replies that are given in turn, the last for ever. A function among them gets the handler."""

    def __init__(self):
        self.script, self.heard, self.stopped = {}, [], Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.base = f"http://127.0.0.1:{self._http.server_port}"

    def serve(self, path, *replies):
        self.script[path] = list(replies)
        return self.base + path

    def __enter__(self):
        Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.owner.heard.append((self.path, self.headers))
        replies = self.server.owner.script.get(self.path, [Says("<html>Not found</html>", 404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(OSError):
            if (reply := reply(self) if callable(reply) else reply) is not None:
                self._send(*(reply if isinstance(reply, Says) else Says(reply)))

    def _send(self, body, status, headers):
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def site():
    with Server() as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds slept, by a clock that moves only then. No key comes from the real environment."""
    slept = []
    monkeypatch.setattr(client, "sleep", slept.append)
    monkeypatch.setattr(client, "monotonic", lambda: sum(slept))
    for name in (keys.HOSTS_VARIABLE, *(kind.variable for kind in keys.KEYS.values())):
        monkeypatch.delenv(name, raising=False)
    return slept


def api_football(*pairs, errors=(), page=1, pages=1):
    goals = {"home": 2, "away": 0}
    response = [
        {
            "fixture": {"date": SATURDAY, "status": {"short": "FT"}},
            "league": {"name": "Forest League", "country": "Arden", "season": 2025, "round": "Regular Season - 1"},
            "teams": {"home": {"name": home}, "away": {"name": away}},
            "goals": goals,
            "score": {"halftime": goals, "fulltime": goals},
        }
        for home, away in pairs
    ]
    paging = {"current": page, "total": pages}
    return {"get": "fixtures", "errors": errors, "results": len(pairs), "paging": paging, "response": response}


def football_data_org():
    match = {
        "competition": {"name": "Forest League"},
        "utcDate": SATURDAY,
        "status": "FINISHED",
        "homeTeam": {"name": "Ash"},
        "awayTeam": {"name": "Birch"},
        "score": {"duration": "REGULAR", "fullTime": {"home": 2, "away": 0}},
    }
    return {"filters": {"season": 2025}, "resultSet": {"count": 1}, "matches": [match]}


def openfootball():
    match = {"round": "Matchday 1", "date": "2025-08-16", "team1": "Ash", "team2": "Birch", "score": {"ft": [2, 0]}}
    return {"name": "Forest League 2025/26", "matches": [match]}
