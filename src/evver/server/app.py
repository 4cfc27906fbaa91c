"""The HTTP routes."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from evver import Assessment, Evidence, EvverError, __version__
from evver.assessor import Assessor
from evver.explain import weighty_words
from evver.fields import Fields
from evver.markup import plain_text
from evver.provenance import versions
from evver.readers.base import ReadOptions
from evver.server import schemas
from evver.server.gate import Gate, Limits, Metrics
from evver.server.job import Job, Json, Reader
from evver.server.uploads import copy_upload, read_upload
from evver.server.worker import Worker

MOST_EXPLAINED = 10
_PAGE = Path(__file__).parent / "page"
_FILES = {"/": "index.html", "/page.js": "page.js", "/page.css": "page.css"}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_OPTIONS = ("policy", "claim_date")


def create_app(
    assessor: Assessor, reader: Reader, limits: Limits, token: str | None = None
) -> FastAPI:
    # FastAPI's pages of documentation load from a CDN.
    app = FastAPI(title="evver", version=__version__, docs_url=None, redoc_url=None)
    metrics, worker = Metrics(), Worker(assessor)
    app.add_middleware(Gate, token=token, limits=limits, metrics=metrics)
    app.add_exception_handler(EvverError, lambda _, error: _json({"detail": str(error)}, 422))
    info = versions(assessor) | {
        "sources": assessor.sources is not None,
        "policy": reader.policy.name,
        "policies": list(reader.policies),
        "limits": asdict(limits) | {"items": reader.most_items},
    }

    async def assess(items: list[Evidence]) -> list[Assessment]:
        assessments = await worker.assess(items)
        for assessment in assessments:
            metrics.items.labels(assessment.label or "unjudged").inc()
        return assessments

    async def job_of(request: Request, raw: bool = False) -> Job:
        data, query = await request.body(), dict(request.query_params)
        return await asyncio.to_thread(_read_job, reader, data, query, raw)

    @app.post("/v1/check", **_described(reader, schemas.Results))
    async def check(request: Request) -> Response:
        """Assess each item."""
        job = await job_of(request)
        return _json(job.checked(await assess(job.evidence)))

    @app.post("/v1/filter", **_described(reader, schemas.Filtered, raw=True))
    async def filter_items(request: Request) -> Response:
        """Split items, or a raw search response, into what is kept and what is rejected."""
        job = await job_of(request, raw=True)
        return _json(job.filtered(await assess(job.evidence)))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/v1/info")
    async def versions_and_limits() -> dict[str, Any]:
        return info

    @app.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    # The rest serves the page, and may change with it.
    @app.post("/page/check", include_in_schema=False)
    async def check_upload(
        request: Request, name: str = "", column: str = "", claim_date: str = ""
    ) -> Response:
        upload = (await request.body(), name[:200], _reading(column), reader.most_items)
        items, notices = await asyncio.to_thread(read_upload, *upload)
        reader.require_few(len(items))
        assessments = await assess(reader.dated(items, claim_date))
        rows = await asyncio.to_thread(
            lambda: [_row(*pair, reader) for pair in zip(items, assessments, strict=True)]
        )
        return _json({"rows": rows, "notices": notices})

    @app.post("/page/kept", include_in_schema=False)
    async def download(
        request: Request, name: str = "", column: str = "", keep: str = ""
    ) -> Response:
        reader.require_few(len(keep))
        upload = (await request.body(), name[:200], _reading(column), keep)
        return Response(
            await asyncio.to_thread(copy_upload, *upload), media_type="application/octet-stream"
        )

    @app.post("/page/words", include_in_schema=False)
    async def words(request: Request) -> Response:
        items = (await job_of(request)).evidence
        if len(items) > MOST_EXPLAINED:
            raise EvverError(f"over the limit of {MOST_EXPLAINED} items to explain")
        pairs = list(zip(items, await worker.assess(items), strict=True))
        return _json(await worker.call(lambda: [weighty_words(assessor.model, *p) for p in pairs]))

    for route, name in _FILES.items():
        app.get(route, include_in_schema=False)(_static(_PAGE / name))
    return app


def _read_job(reader: Reader, data: bytes, query: dict[str, str], raw: bool) -> Job:
    try:
        body = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise EvverError(f"the body is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        body = {"items": body} if not raw else {"response": body}
    # A search response may have a list or an object under one of these names.
    own = [key for key in _OPTIONS if raw and isinstance(body.get(key), list | dict)]
    options = [query.get(k) if k in own else body.pop(k, query.get(k)) for k in _OPTIONS]
    if body.keys() == {"items"}:
        return reader.items(body["items"], *options)
    if not raw:
        found = ", ".join(key[:40] for key in list(body)[:10]) or "none"
        raise EvverError(f"expected items, and perhaps policy and claim_date. Keys found: {found}")
    try:
        return reader.response(body["response"] if body.keys() == {"response"} else body, *options)
    except RecursionError:
        raise EvverError("the JSON is nested too deeply") from None


def _json(value: Any, status: int = 200) -> Response:
    # ASCII, because an item that is handed back may hold half a character.
    return Response(json.dumps(value), status, media_type="application/json")


def _reading(column: str) -> ReadOptions:
    return ReadOptions(Fields({"text": column} if column else None))


def _row(item: Evidence, assessment: Assessment, reader: Reader) -> Json:
    """An item under every policy, so that the page can switch without asking again."""
    text = plain_text(item.text)
    verdicts = {name: policy.apply(assessment) for name, policy in reader.policies.items()}
    return assessment.to_dict() | {
        "title": plain_text(item.title)[:600],
        "text": text if len(text) <= 2000 else f"{text[:1200]} ... {text[-800:]}",
        "url": (item.url or "")[:2000],
        "policies": {name: {"keep": a.keep, "reasons": a.reasons} for name, a in verdicts.items()},
    }


def _static(path: Path) -> Callable[[], Any]:
    content = path.read_bytes()

    async def serve() -> Response:
        return Response(content, media_type=_TYPES[path.suffix], headers=_PAGE_HEADERS)

    return serve


def _described(reader: Reader, answer: type, raw: bool = False) -> dict[str, Any]:
    """The OpenAPI entry of a route that reads its own body, to word its errors as evver does."""
    text = {"type": ["string", "null"]}
    item = dict.fromkeys(("title", "text", "url", "date", "claim", "claim_date"), text)
    options = {
        "policy": {"type": "string", "enum": list(reader.policies)},
        "claim_date": {"type": "string", "format": "date"},
    }
    members = {"anyOf": [{"type": "string"}, {"type": "object", "properties": item}]}
    items = {"type": "array", "maxItems": reader.most_items, "items": members}
    body: Json = {
        "type": "object",
        "required": ["items"],
        "properties": {"items": items, **options},
    }
    if raw:
        body = {"anyOf": [body, {"type": "object", "description": "A search engine's response"}]}
    return {
        "response_model": answer,
        "responses": {status: {"model": schemas.Problem} for status in (401, 413, 422, 503)},
        "openapi_extra": {
            "parameters": [{"name": k, "in": "query", "schema": v} for k, v in options.items()],
            "requestBody": {"required": True, "content": {"application/json": {"schema": body}}},
        },
    }
