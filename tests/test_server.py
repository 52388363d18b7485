"""The guards around the dashboard, each by itself. Nothing here opens a socket."""

import asyncio
import os

import pytest
from starlette.responses import PlainTextResponse

from gate.readers.folder import list_folder
from gate.ui.access import allowed_identity
from gate.ui.guard import Guard


def answer(kind, **headers):
    sent = []

    async def app(scope, receive, send):
        await (PlainTextResponse("ok")(scope, receive, send) if kind == "http" else send({"type": "websocket.accept"}))

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "path": "/", "headers": [(name.encode(), value.encode()) for name, value in headers.items()]}
    asyncio.run(Guard(app, lambda: ["localhost"])(scope, None, send))
    return sent[0]


def test_our_own_pages_pass_and_may_load_nothing_from_elsewhere():
    start = answer("http", host="localhost:8501")
    assert dict(start["headers"])[b"content-security-policy"].startswith(b"default-src 'self'")
    assert answer("websocket", host="localhost:8501", origin="http://localhost:8501")["type"] == "websocket.accept"


def test_a_foreign_host_is_refused():
    assert answer("http", host="rebound.test")["status"] == 400


@pytest.mark.parametrize("origin", ["http://other.test", "http://localhost:9999", "null"])
def test_a_foreign_origin_never_reaches_streamlit(origin):
    assert answer("websocket", host="localhost:8501", origin=origin)["type"] == "websocket.close"
    assert answer("http", host="localhost:8501", origin=origin)["status"] == 403


@pytest.mark.parametrize(
    ("claims", "allow", "identity"),
    [
        ({"email": "QA@team.test", "email_verified": True}, ["qa@team.test"], "QA@team.test"),
        ({"email": "qa@team.test", "email_verified": False}, ["qa@team.test"], None),
        ({"email": "qa@team.test"}, ["qa@team.test"], None),
        ({"email": "\u212aa@team.test", "email_verified": True}, ["ka@team.test"], None),
        ({"sub": "u1", "email": "qa@team.test"}, ["u1"], "u1"),
        ({"sub": "u"}, "u1", None),
        ({}, [], None),
    ],
)
def test_only_a_verified_address_or_a_subject_on_the_list_is_let_in(claims, allow, identity):
    assert allowed_identity(claims, allow) == identity


def test_a_folder_lists_newest_first_and_nothing_outside_itself(tmp_path):
    folder = tmp_path / "runs"
    for age, name in enumerate(["new.csv", "march/old.jsonl", "p.toml", "secrets.toml", ".hidden/a.csv", "../out.csv"]):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
        os.utime(folder / name, (0, 1000 - age))
    for link, target in {"a.csv": "../out.csv", "up": "..", "b.toml": "secrets.toml", "c.csv": "c.csv"}.items():
        (folder / link).symlink_to(target)
    listed = list_folder(folder)
    assert (list(listed.runs), list(listed.policies)) == (["new.csv", "march/old.jsonl"], ["p.toml"])
