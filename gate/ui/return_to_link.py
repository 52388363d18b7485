"""Streamlit ends every sign-in on the first page. This returns the visitor to the link that they signed in from."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "gate_link"
_SECONDS_TO_SIGN_IN = 1800
# A path and its query, which no browser can read as another host.
_OWN_PAGE = re.compile(r"(?:/|(?:/[\w-]+)+/?)(?:\?[!-~]*)?", re.ASCII)


class ReturnToLink:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def amend_and_send(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 302:
                _amend(HTTPConnection(scope), MutableHeaders(scope=message))
            await send(message)

        await self._app(scope, receive, amend_and_send)


def _amend(request: HTTPConnection, redirect: MutableHeaders) -> None:
    if request.url.path.endswith("/auth/login"):
        page = urlsplit(request.headers.get("referer", ""))
        link = f"{page.path}?{page.query}".rstrip("?") if page.netloc == request.headers.get("host") else ""
        _remember(redirect, link)
    elif request.url.path.endswith("/oauth2callback") and _OWN_PAGE.fullmatch(request.cookies.get(_COOKIE, "")):
        redirect["location"] = request.cookies[_COOKIE]
        _remember(redirect, "")


def _remember(redirect: MutableHeaders, link: str) -> None:
    written = Response()
    written.set_cookie(_COOKIE, link, max_age=_SECONDS_TO_SIGN_IN if link else 0, httponly=True)
    redirect.append("set-cookie", written.headers["set-cookie"])
