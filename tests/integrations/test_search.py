import asyncio
import inspect

import pytest
from support import LEAK, NEWS

from evver import EvverError
from evver.integrations.search import filtered

WEB = [{"title": NEWS if n % 3 == 2 else LEAK, "url": f"https://a.example/{n}"} for n in range(30)]
USABLE = WEB[2::3]


def test_it_asks_for_more_until_enough_are_left():
    asked = []

    def search(query: str, max_results: int = 3) -> dict:
        """Searches."""
        asked.append(max_results)
        return {"query": query, "results": WEB[:max_results]}

    wrapped = filtered(search)
    assert (wrapped("q"), asked) == (USABLE[:3], [3, 6, 12])
    assert wrapped("q", 1)[0] is USABLE[0]
    assert (wrapped.__doc__, list(inspect.signature(wrapped).parameters)) == (
        "Searches.",
        ["query", "max_results"],
    )
    asked.clear()
    assert (filtered(search, most_calls=9)("q", max_results=15), asked) == (USABLE[:6], [15, 20])


def test_it_turns_pages_also_when_async():
    async def search(query, page=1):
        return WEB[3 * page - 3 : 3 * page]

    assert inspect.iscoroutinefunction(wrapped := filtered(search, want=2))
    assert asyncio.run(wrapped("q")) == USABLE[:2]
    by_offset = filtered(
        lambda query, **more: search(query, more.get("start", 0) // 3 + 1), page_argument="start"
    )
    assert asyncio.run(by_offset("q")) == USABLE[:3]


def test_it_stops_when_there_is_no_more():
    calls = []
    assert filtered(lambda query, k=5: calls.append(k) or WEB[:3])("q") == USABLE[:1]
    assert filtered(lambda query, page=0: calls.append(page) or WEB[:3])("q") == USABLE[:1]
    assert calls == [5, 0, 1]
    assert filtered(lambda query: [])("q") == []
    with pytest.raises(EvverError, match="one str"):
        filtered(lambda query: "all results as prose")("q")
