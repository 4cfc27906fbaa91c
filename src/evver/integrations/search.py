"""Wraps a search function, so that it gives only usable results."""

import asyncio
import functools
import inspect
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any

from evver import EvverError, Verifier
from evver.evidence import DateLike
from evver.fields import Fields, to_evidence
from evver.readers.search import find_items

__all__ = ["filtered"]

_SIZES = ("max_results", "num_results", "count", "top_k", "k", "limit", "num", "n", "size")
_PAGES = ("page", "pageno", "offset", "start")

Calls = Generator[inspect.BoundArguments, Any, list[Any]]


def filtered(
    search: Callable[..., Any],
    *,
    want: int | None = None,
    size_argument: str | None = None,
    page_argument: str | None = None,
    most_calls: int = 3,
    most_results: int = 20,
    claim_date: DateLike = None,
    **settings: Any,
) -> Callable[..., Any]:
    """`search`, sync or async, as a function that returns a list of the results that are kept.

    While fewer than `want` are left, it asks for the next page or, failing that, for twice as many
    up to `most_results`. `want` defaults to the size that the call asks for, or gets at first.
    `settings` are `Verifier`'s.
    """
    verifier, signature = Verifier(**settings), inspect.signature(search)
    names = signature.parameters
    size = size_argument or next((name for name in _SIZES if name in names), None)
    page = page_argument or next((n for n in _PAGES if n in names and not size_argument), None)

    def calls(arguments: inspect.BoundArguments) -> Calls:
        """Yields each call and is sent its answer, so that sync and async share it."""
        arguments.apply_defaults()
        kept: list[Any] = []
        seen: set[object] = set()
        wanted = want or _get(arguments, size)
        for _ in range(most_calls):
            results = _results((yield arguments))
            wanted, new = wanted or len(results), []
            for result in results:
                item = to_evidence(result)
                if (key := (item.url, item.title, item.text)) not in seen:
                    seen.add(key)
                    new.append(result)
            kept += verifier.filter(new, claim_date).kept
            asked = _get(arguments, size) or len(results)
            if len(kept) >= wanted or not new:
                break
            if page in ("offset", "start"):
                _set(arguments, page, (_get(arguments, page) or 0) + len(results))
            elif page:
                _set(arguments, page, 2 if (now := _get(arguments, page)) is None else now + 1)
            elif size and len(results) >= asked < max(most_results, wanted):
                _set(arguments, size, min(max(2 * asked, wanted), max(most_results, wanted)))
            else:
                break
        return kept[:wanted]

    @functools.wraps(search)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        plan, answer = calls(signature.bind(*args, **kwargs)), None
        while isinstance(step := _next(plan, answer), inspect.BoundArguments):
            answer = search(*step.args, **step.kwargs)
            if inspect.isawaitable(answer):  # as from a lambda around an async function
                return finish(plan, answer)
        return step

    async def finish(plan: Calls, pending: Any) -> list[Any]:
        while isinstance(
            step := await asyncio.to_thread(_next, plan, await pending), inspect.BoundArguments
        ):
            pending = search(*step.args, **step.kwargs)
        return step

    @functools.wraps(search)
    async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
        result = wrapper(*args, **kwargs)
        return await result if inspect.isawaitable(result) else result

    chosen: Any = async_wrapper if inspect.iscoroutinefunction(search) else wrapper
    # Agent frameworks build a tool's schema from these.
    chosen.__signature__ = signature.replace(return_annotation=list)
    chosen.__annotations__ = {**getattr(search, "__annotations__", {}), "return": list}
    return chosen  # type: ignore[no-any-return]


def _next(plan: Calls, answer: Any) -> inspect.BoundArguments | list[Any]:
    try:
        return plan.send(answer)
    except StopIteration as done:
        return list(done.value)


def _results(answer: Any) -> list[Any]:
    if isinstance(answer, Mapping):
        return [slot.item for slot in find_items(dict(answer), Fields())]
    answer = getattr(answer, "results", answer)
    if isinstance(answer, str | bytes) or not isinstance(answer, Iterable | None):
        raise EvverError(f"the search gave one {type(answer).__name__}, not a list or a response")
    return list(answer or ())


def _holder(arguments: inspect.BoundArguments, name: str) -> dict[str, Any]:
    """Where an argument's value is: under its own name, or in **kwargs."""
    parameters = arguments.signature.parameters
    rest = [key for key, parameter in parameters.items() if parameter.kind is parameter.VAR_KEYWORD]
    if name not in parameters and not rest:
        raise EvverError(f"the search function takes no argument {name!r}")
    holder: dict[str, Any] = (
        arguments.arguments if name in parameters else arguments.arguments[rest[0]]
    )
    return holder


def _get(arguments: inspect.BoundArguments, name: str | None) -> int | None:
    value = _holder(arguments, name).get(name) if name else None
    return value if isinstance(value, int) else None


def _set(arguments: inspect.BoundArguments, name: str, value: int) -> None:
    _holder(arguments, name)[name] = value
