"""Who may call the server, and how much it takes in at once."""

import asyncio
import hmac
import ipaddress
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unscrawl.server.tokens import Tokens

MAX_BODY_BYTES = 50_000_000
MAX_LATEX_BODY_BYTES = 200_000
"""Room for the longest LaTeX that is accepted, with every character escaped."""
MAX_DOCUMENT_BODY_BYTES = 2_000_000
"""Room for the lines of the longest PDF that is accepted."""
MAX_HELD_BYTES = 200_000_000
MAX_REQUESTS = 64
MAX_UPLOAD_SECONDS = 60
_SMALLER_BODIES = {
    **dict.fromkeys(("/api/convert", "/v3/app-tokens"), MAX_LATEX_BODY_BYTES),
    **dict.fromkeys(("/api/typeset", "/api/export"), MAX_DOCUMENT_BODY_BYTES),
}
_OPEN_TO_TOKENS = ("/v3/text", "/v3/strokes", "/v3/latex")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
    "font-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)

# Starlette would write a large upload to a temporary file.
MultiPartParser.spool_max_size = MAX_BODY_BYTES


@dataclass(frozen=True)
class Access:
    key: str = ""
    origins: tuple[str, ...] = ()


class Refusal(Exception):
    """An error in Mathpix's form, which every endpoint uses."""

    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        message = message.encode(errors="replace").decode()
        self.body = {"error": message, "error_info": {"id": code, "message": message}}

    def response(self) -> JSONResponse:
        return JSONResponse(self.body, self.status)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, access: Access, tokens: Tokens) -> None:
        self.app, self.access, self.tokens = app, access, tokens
        self.requests = self.held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        try:
            most = _SMALLER_BODIES.get(scope["path"], MAX_BODY_BYTES)
            self._admit(scope, most)
            return await self._serve(scope, receive, send_with_policy, most)
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send_with_policy)

    def _admit(self, scope: Scope, most_bytes: int) -> None:
        headers, path = Headers(scope=scope), scope["path"]
        host, origin, key = headers.get("host", ""), headers.get("origin"), self.access.key
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # Another site can point a name of its own at this machine, and so seem to be this origin.
        if not (key or is_loopback(name.lower())):
            raise Refusal(403, "http_forbidden", "without a key, use localhost or 127.0.0.1")
        if scope["method"] in ("GET", "HEAD") and not path.startswith("/v3/"):
            return
        own = (f"http://{host}", f"https://{host}")
        if origin and origin not in (*own, *self.access.origins) and "*" not in self.access.origins:
            raise Refusal(403, "http_forbidden", "this origin is not allowed; see --allow-origin")
        given = headers.get("app_key") or headers.get("authorization", "").removeprefix("Bearer ")
        has_token = path in _OPEN_TO_TOKENS and self.tokens.expiry(headers.get("app_token", ""))
        if key and not has_token and not hmac.compare_digest(given.encode("latin-1"), key.encode()):
            raise Refusal(401, "http_unauthorized", "Invalid credentials")
        if self.requests >= MAX_REQUESTS:
            raise Refusal(429, "http_max_requests", f"over {MAX_REQUESTS} requests are waiting")
        length = headers.get("content-length", "")
        self._check_size(int(length) if length.isdecimal() else 0, most_bytes)

    def _check_size(self, size: int, most_bytes: int) -> None:
        if size > most_bytes:
            limit = f"{most_bytes / 1_000_000:g} MB"
            raise Refusal(413, "sys_request_too_large", f"larger than the limit of {limit}")
        if self.held > MAX_HELD_BYTES:
            raise Refusal(429, "http_max_requests", "too many large uploads are waiting")

    async def _serve(self, scope: Scope, receive: Receive, send: Send, most_bytes: int) -> None:
        """Take in the whole body under the limits, then hand it on."""
        chunks, size, more = [], 0, True
        self.requests += 1
        try:
            async with asyncio.timeout(MAX_UPLOAD_SECONDS):
                while more:
                    message = await receive()
                    if message["type"] != "http.request":
                        return
                    chunks.append(message.get("body", b""))
                    size, self.held = size + len(chunks[-1]), self.held + len(chunks[-1])
                    more = message.get("more_body", False)
                    self._check_size(size, most_bytes)
            waiting = [{"type": "http.request", "body": b"".join(chunks)}]
            chunks.clear()

            async def replay() -> Message:
                return waiting.pop() if waiting else await receive()

            await self.app(scope, replay, send)
        except TimeoutError:
            raise Refusal(408, "connection_closed", "the upload took too long") from None
        finally:
            self.requests -= 1
            self.held -= size
