"""Who may reach the server at all, and what its pages may load."""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval'; "
        "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
}


class Guard:
    """Refuses foreign Hosts and Origins, and keeps pages from loading anything from elsewhere.

    Streamlit checks the Host only on its WebSocket, and asks an outside service for the machine's address
    before it refuses a foreign Origin.
    """

    def __init__(self, app: ASGIApp, allowed_hosts: Callable[[], Sequence[str]]) -> None:
        self._app = TrustedHostMiddleware(app, allowed_hosts(), www_redirect=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] not in ("http", "websocket"):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            refusal = PlainTextResponse("Foreign origin", 403) if scope["type"] == "http" else WebSocketClose(1008)
            return await refusal(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        return await self._app(scope, receive, send_with_headers)
