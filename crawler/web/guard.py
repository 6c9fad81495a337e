"""Who may use the server: this machine, or holders of the token, and never another site's page."""

import hmac
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawler.limits import MEGABYTE

COOKIE = "topichound"
LARGEST_REQUEST = 16 * MEGABYTE

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def cookie_for(token: str) -> str:
    """Stands for the token in a browser, where a download link can carry no header."""
    return hmac.new(token.encode(), b"browser", "sha256").hexdigest()


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(Request(scope))):
            status, reason = refusal
            app = JSONResponse({"error": reason}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        path, headers = request.scope["path"], request.headers
        # A stranger's name that resolves to this machine gets no token, so with one any name will do.
        if not self._token and not is_loopback(_without_port(headers.get("host", ""))):
            return 403, "this server answers only to localhost; set TOPICHOUND_TOKEN to use another name"
        if _is_from_another_site(request) and (path, request.method) != ("/", "GET"):
            return 403, "requests from other sites are refused"
        is_public = path in {"/", "/healthz"} or path.startswith("/static/")  # the interface itself holds no data
        if self._token and not is_public and not _has_token(request, self._token):
            return 401, "this server needs its token: send 'Authorization: Bearer TOKEN'"
        if "transfer-encoding" in headers:
            return 411, "send a Content-Length"
        if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return 413, f"a request may have up to {LARGEST_REQUEST // MEGABYTE} MB"
        return None


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdecimal() else host).strip("[]")


def _is_from_another_site(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site not in {"same-origin", "none"}
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return hmac.compare_digest(given.strip().encode(), token.encode())
    return hmac.compare_digest(request.cookies.get(COOKIE, "").encode(), cookie_for(token).encode())
