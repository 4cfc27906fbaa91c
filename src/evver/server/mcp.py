"""Tools for an agent, over the Model Context Protocol."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from evver import EvverError, __version__
from evver.assessor import Assessor
from evver.server import schemas
from evver.server.job import Reader

T = TypeVar("T")
Items = Annotated[
    list[dict[str, Any] | str],
    Field(description="Texts, URLs, or objects with any of title, text, url and date"),
]
PolicyName = Annotated[
    str | None,
    Field(
        description="unreliable-only keeps fact-checks, as an assistant should; balanced and "
        "leaks-only reject them, as a benchmark should; paper keeps only what is credible"
    ),
]
ClaimDate = Annotated[str | None, Field(description="YYYY-MM-DD; later evidence is flagged")]


class KnownSource(schemas.Source):
    fact_checker: bool
    user_generated: bool
    hidden: bool = Field(description="A short link or an archive whose target can't be read")
    opinions: list[str] = Field(description="What each table of ratings says")


def create_server(assessor: Assessor, reader: Reader) -> MCPServer:
    server = MCPServer("evver", version=__version__, log_level="WARNING")
    harmless = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)

    @server.tool(annotations=harmless)
    async def check_evidence(
        items: Items, policy: PolicyName = None, claim_date: ClaimDate = None
    ) -> schemas.Results:
        """Label web evidence credible, unreliable or fact_checked (from a fact-check).

        It judges the wording and the source, not whether a statement is true. It fetches nothing.
        """

        def work() -> schemas.Results:
            job = reader.items(items, policy, claim_date)
            return schemas.Results(**job.checked(assessor.assess(job.evidence)))

        return await _answered(work)

    @server.tool(annotations=harmless)
    async def filter_results(
        results: Items | dict[str, Any], policy: PolicyName = None, claim_date: ClaimDate = None
    ) -> schemas.Filtered:
        """Split search results, as a list or an engine's raw response, into kept and rejected."""

        def work() -> schemas.Filtered:
            read = reader.items if isinstance(results, list) else reader.response
            job = read(results, policy, claim_date)
            return schemas.Filtered(**job.filtered(assessor.assess(job.evidence)))

        return await _answered(work)

    @server.tool(annotations=harmless)
    async def look_up_source(url: str) -> KnownSource:
        """Say what is known of a site or URL: its rating, and whether it is a fact-checker."""

        def work() -> KnownSource:
            if not (sources := assessor.sources):
                raise EvverError("this server was started with --no-sources")
            if not (known := sources.look_up(url)):
                raise EvverError("that is not a web address")
            return KnownSource(
                **asdict(known.source()),
                fact_checker=bool(known.checker or known.desk),
                user_generated=known.user_generated,
                hidden=known.origin.hidden,
                opinions=list(map(str, sources.opinions(known.origin))),
            )

        return await _answered(work)

    return server


async def _answered(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except EvverError as error:
        raise ToolError(str(error)) from error
