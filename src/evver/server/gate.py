"""What every request passes first: the token, the limits and the metrics."""

import asyncio
import hmac
import logging
import time
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OPEN = ("/", "/health", "/page.js", "/page.css")
BODY_SECONDS = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    body_bytes: int
    queue: int
    """Requests that may be accepted and not yet answered."""


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter(
            "evver_requests", "Requests answered", ["route", "status"], registry=own
        )
        self.seconds = Histogram("evver_request_seconds", "Time to answer", ["route"], registry=own)
        self.items = Counter("evver_items", "Items judged", ["label"], registry=own)
        self.queue = Gauge("evver_queue", "Requests accepted and not yet answered", registry=own)


class Gate:
    def __init__(self, app: ASGIApp, token: str | None, limits: Limits, metrics: Metrics) -> None:
        self._app, self._token, self._limits, self._metrics = app, token, limits, metrics
        self._accepted = 0
        metrics.queue.set_function(lambda: self._accepted)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.perf_counter(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        if refusal := self._refusal(scope):
            await refusal(scope, receive, watched)
        else:
            self._accepted += (queued := scope["method"] == "POST")
            try:
                await self._app(scope, self._limited(receive), watched)
            except ClientDisconnect:
                status = 499
            except Exception as error:
                # Its message and traceback could hold evidence.
                log.error("a request failed with %s", type(error).__name__)
                if not status:
                    await _problem(500, "an internal error")(scope, receive, watched)
            finally:
                self._accepted -= queued
        # The route's own path: one that a client made up would add a series for ever.
        route = getattr(scope.get("route"), "path", "none")
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(time.perf_counter() - began)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if self._token and scope["path"] not in OPEN:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(token.strip().encode("latin-1"), self._token.encode())
            if not (right and scheme.lower() == "bearer"):
                return _problem(401, "this needs the bearer token", {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > self._limits.body_bytes:
            return _problem(413, self._too_large)
        if scope["method"] == "POST" and self._accepted >= self._limits.queue:
            return _problem(503, "the queue is full", {"Retry-After": "1"})
        return None

    @property
    def _too_large(self) -> str:
        return f"the body is over the limit of {self._limits.body_bytes:,} bytes"

    def _limited(self, receive: Receive) -> Receive:
        """A chunked body states no length, and a slow one would keep its place in the queue."""
        size, deadline = 0, asyncio.get_running_loop().time() + BODY_SECONDS

        async def limited() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"the body took over {BODY_SECONDS} seconds") from None
            if (size := size + len(message.get("body", b""))) > self._limits.body_bytes:
                raise HTTPException(413, self._too_large)
            return message

        return limited


def _problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
