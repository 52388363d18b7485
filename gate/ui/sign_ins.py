"""The sign-ins that this server has begun and that have not ended.

Streamlit accepts its identity cookie for 30 days, and an open tab keeps its user after a sign-out.
So a cookie counts only while it is on record here.
"""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from http.cookies import SimpleCookie
from threading import Lock

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Streamlit splits a large identity over numbered cookies.
_IDENTITY_COOKIE = re.compile(r"_streamlit_user(_\d+)?")

Cookies = Mapping[str, str]


class SignIns:
    def __init__(self, lasts: timedelta, now: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._lasts, self._now = lasts, now
        self._ends: dict[bytes, datetime] = {}
        self._lock = Lock()

    def begin(self, cookies: Cookies) -> None:
        now = self._now()
        with self._lock:
            self._ends = {digest: end for digest, end in self._ends.items() if now < end}
            self._ends[_digest(cookies)] = now + self._lasts

    def end(self, cookies: Cookies) -> None:
        with self._lock:
            self._ends.pop(_digest(cookies), None)

    def ends_at(self, cookies: Cookies) -> datetime | None:
        """None for a sign-in that has ended, or that this server never began."""
        end = self._ends.get(_digest(cookies))
        return end if end is not None and self._now() < end else None


class SignInRecorder:
    """A response that sets or deletes the identity cookie ends the old sign-in, and begins the new one if any."""

    def __init__(self, app: ASGIApp, sign_ins: Callable[[], SignIns]) -> None:
        self._app, self._sign_ins = app, sign_ins()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def record_and_send(message: Message) -> None:
            if message["type"] == "http.response.start" and (written := _identity(_set_cookies(message))):
                self._sign_ins.end(HTTPConnection(scope).cookies)
                if any(written.values()):
                    self._sign_ins.begin({name: value for name, value in written.items() if value})
            await send(message)

        await self._app(scope, receive, record_and_send)


def _set_cookies(response: Message) -> Cookies:
    """A cookie that the response deletes has an empty value."""
    jar = SimpleCookie()
    for header in Headers(raw=list(response.get("headers", ()))).getlist("set-cookie"):
        jar.load(header)
    return {name: cookie.value for name, cookie in jar.items()}


def _identity(cookies: Cookies) -> Cookies:
    return {name: value for name, value in cookies.items() if _IDENTITY_COOKIE.fullmatch(name)}


def _digest(cookies: Cookies) -> bytes:
    return sha256(repr(sorted(_identity(cookies).items())).encode()).digest()
