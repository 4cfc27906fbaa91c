"""Compares an item's dates with its claim's."""

from collections.abc import Iterator

from evver.evidence import Evidence
from evver.flags.dates import When, date_in_path, opening_date, read_date
from evver.sources.unwrap import Origin

Note = tuple[str | None, str]
"""A flag, if any, and its reason."""


def timing(
    item: Evidence, text: str, origin: Origin | None, stored: bool = False
) -> Iterator[Note]:
    if not item.claim_date:
        return
    if not (claim := read_date(item.claim_date)) or (stored and claim.relative):
        yield None, f"the claim date {str(item.claim_date)[:40]!r} can't be read"
        return
    if origin and origin.captured and origin.captured <= claim.first:
        return  # this copy existed in time, whatever the page says today
    if item.date and not read_date(item.date):
        yield None, f"the date {str(item.date)[:40]!r} can't be read"
    published, where, updated = dates_of(item, text, origin, stored)
    if (published and (note := _compare(published, claim, "after_claim", "published", where))) or (
        updated and (note := _compare(updated, claim, "updated_after_claim", "updated", ""))
    ):
        yield note


def dates_of(
    item: Evidence, text: str, origin: Origin | None, stored: bool
) -> tuple[When | None, str, When | None]:
    """When an item was published, what says so, and when it was updated."""

    def usable(when: When | None) -> When | None:
        return None if when and stored and when.relative else when

    published, where = usable(read_date(item.date)) if item.date else None, ""
    updated = usable(read_date(item.updated)) if item.updated else None
    opening, is_update = opening_date(text) or (None, False)
    if is_update:
        updated = updated or usable(opening)
    elif not published:
        published, where = usable(opening), " (the date before its text)"
    if origin and not published:
        published, where = date_in_path(origin.address.path), " (the date in its URL)"
    return published, where, updated


def _compare(when: When, claim: When, flag: str, verb: str, where: str) -> Note | None:
    if when.first > claim.last:
        return flag, f"{verb} {when.written}{where}, after the claim ({claim.written})"
    # An ambiguous date is one of its two ends. It matters if some reading is after the claim.
    latest = when.last if when.ambiguous else when.first
    if latest > (claim.first if claim.ambiguous else claim.last):
        reason = (
            f"whether {when.written} is after the claim ({claim.written}) is ambiguous: the day "
            "or the month may come first. Write dates as YYYY-MM-DD, or give --date-order"
        )
        return "uncertain", reason
    return None
