"""Recognises fact-checkers: from the directory, or from what an address says."""

import re
from functools import cache
from pathlib import Path

from evver.sources.address import Address
from evver.sources.index import SiteIndex

DIRECTORY = Path(__file__).parent / "fact_checkers.txt"

_FACT_CHECK = (
    r"fact[-_]?checks?|fact[-_]?checked|faktenchecks?|faktenfinder|faktacheck|faktasjekk"
    r"|faktatjek|faktantarkistus|faktcheck|cek[-_]?fakta|periksa[-_]?fakta|semak[-_]?fakta"
    r"|fato[-_]ou[-_]fake|vrai[-_]ou[-_](?:faux|fake)|verdadero[-_]o[-_]falso|hoax[-_]alert"
)
# These name a desk when they stand alone. Within a headline they are ordinary words.
_DESK = re.compile(
    rf"(?:[a-z]+[-_])?(?:{_FACT_CHECK}|fact[-_]?check(?:er|ing))(?:[-_](?:news|desk|team|\d+))?"
    r"|reality[-_]?check|facts[-_]first|fact[-_]or[-_]fiction|truth[-_](?:test|squad|be[-_]told)"
    r"|truth[-_]o[-_]meter|fake[-_]news[-_](?:buster|alert)|debunk(?:ed|ing)?|politifact"
    r"|chequeos?|checagem|desintox"
)
# A headline that opens or closes so is a fact-check. One that has it inside may be about them.
_HEADLINE = re.compile(
    rf"(?:\d+[-_.])*(?:(?:ap|afp|uk|us)[-_])?(?:{_FACT_CHECK})[-_]"
    r"(?!(?:sites?|websites?|groups?|programs?|programmes?|labels?|features?|tools?)\b).*"
    r"|fact[-_]?checking[-_](?:the[-_]|claims?[-_]|[a-z]+s[-_])(?!(?:is|are|has|have)\b).*"
    r"|.*(?<![-_]a)(?<![-_]to)(?<![-_]the)[-_](?:fact[-_]?check|faktencheck)(?:[-_](?:\d+|id\w+))*"
)


@cache
def _index() -> SiteIndex[str | None]:
    entries: dict[str, str | None] = {}
    for line in DIRECTORY.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            pattern, name = line.split(maxsplit=1)
            entries[pattern.lstrip("!")] = None if pattern.startswith("!") else name.strip()
    return SiteIndex(entries)


def listed(address: Address) -> str | None:
    """The directory's entry for this address."""
    found = _index().find(address)
    return found[0] if found and found[1] else None


def desk_marker(address: Address, site: str) -> str | None:
    """The subdomain or part of the path that marks a fact-check on a site that is in no list."""
    for label in address.host.removesuffix(site).split("."):
        if _DESK.fullmatch(label):
            return label
    segments = address.path[:600].split("/")[1:]
    if "wiki" in segments:  # an entry about fact-checking
        return None
    for segment in segments:
        name = re.sub(r"\.[a-z]{3,5}$", "", segment)
        if _DESK.fullmatch(name) or _HEADLINE.fullmatch(name):
            return name
    return None
