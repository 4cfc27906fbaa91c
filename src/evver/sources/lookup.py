"""Everything that is known about one URL."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from evver.assessment import Source
from evver.sources import directory, store
from evver.sources.address import parents, site_of
from evver.sources.formats import read_table
from evver.sources.platforms import SOCIAL
from evver.sources.scale import FACT_CHECKER, Rating
from evver.sources.table import KINDS, Table
from evver.sources.unwrap import Origin, unwrap

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

log = logging.getLogger(__name__)


class Opinion(NamedTuple):
    table: Table
    entry: str
    rating: Rating

    def __str__(self) -> str:
        if self.table.kind == "ifcn":
            return f"{self.entry} is a signatory of {self.table}"
        return f"{self.entry} is rated {self.rating} by {self.table}"


@dataclass(frozen=True, slots=True)
class Provenance:
    origin: Origin
    site: str
    user_generated: bool = False
    checker: str | None = None
    """The entry that makes it a fact-checker's page."""
    desk: str | None = None
    """What in its address says that it is a fact-check."""
    opinion: Opinion | None = None
    """The rating that applies."""
    dissent: Opinion | None = None
    """Another table's rating that contradicts it."""

    @property
    def side(self) -> int:
        return self.opinion.rating.side if self.opinion and not self.dissent else 0

    @property
    def users_own(self) -> bool:
        return self.opinion is not None and self.opinion.table.kind == "user"

    @property
    def route(self) -> str:
        via = ", ".join(dict.fromkeys(self.origin.via))
        return f" (reached through {via})" if via else ""

    def source(self) -> Source:
        if self.opinion is None:
            return Source(self.origin.address.url, self.site)
        rating = self.opinion.rating
        return Source(self.origin.address.url, self.site, rating.level, round(rating.score, 3))


class Sources:
    def __init__(self, ratings: Paths | Sequence[Table] | None = None) -> None:
        """`ratings` replaces the installed tables."""
        if ratings is None:
            tables = store.installed()
        else:
            paths = [ratings] if isinstance(ratings, str | os.PathLike) else ratings
            tables = [
                p if isinstance(p, Table) else read_table(Path(p).expanduser()) for p in paths
            ]
        self._needs_ratings = ratings is None and not tables
        newest_first = sorted(tables, key=lambda table: table.date, reverse=True)
        self.tables = sorted(newest_first, key=lambda table: list(KINDS).index(table.kind))

    def look_up(self, url: str) -> Provenance | None:
        """None when the URL is broken or a placeholder."""
        if not (origin := unwrap(url)):
            return None
        self.mention_missing_ratings()
        address, site = origin.address, site_of(origin.address.host)
        if origin.hidden:
            return Provenance(origin, site)
        opinions = [o for o in self.opinions(origin) if o.table.kind != "ifcn"]
        added = [o.entry for o in opinions if o.rating.level == FACT_CHECKER]
        rated = [o for o in opinions if o.rating.level != FACT_CHECKER]
        first, dissent = next(iter(rated), None), None
        if first and first.table.kind != "user":
            dissent = next((o for o in rated if o.rating.side * first.rating.side < 0), None)
        checker = added[0] if added else directory.listed(address)
        desk = None if checker else directory.desk_marker(address, site)
        return Provenance(origin, site, _is_social(origin), checker, desk, first, dissent)

    def mention_missing_ratings(self) -> None:
        if self._needs_ratings:
            _say_how_to_get_ratings()

    def opinions(self, origin: Origin) -> list[Opinion]:
        """What each table says, in order of precedence."""
        social = _is_social(origin)
        found = [
            Opinion(table, *entry)
            for table in self.tables
            if (entry := table.find(origin.address, social))
        ]
        # Among the user's own tables, the most specific entry comes first.
        return sorted(found, key=lambda o: -len(o.entry) if o.table.kind == "user" else 0)


def _is_social(origin: Origin) -> bool:
    return not SOCIAL.isdisjoint(parents(origin.address.host))


@cache
def _say_how_to_get_ratings() -> None:
    log.warning("No site ratings are installed. To get them, run: evver ratings update")
