"""Finds the items in a JSON value: a search engine's response, a list, or one item."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evver.fields import CONTENT, Fields

# These engines surround their results with many panels, so only their result lists are read.
ENGINES = {
    "Bing": ("webPages.value", "news.value"),
    "Brave": ("web.results", "news.results"),
    "SerpAPI": ("organic_results", "news_results", "top_stories"),
    "Serper": ("organic", "topStories"),
}
# In any other document, each list of items is read, bar these.
_PANEL = re.compile(r"images|queries|related_?searches|suggestions|infoboxes|corrections", re.I)
_RESULT_KEYS = ("results", "items", "claims", "articles", "data", "rows", "evidence")
_ENGINE_KEYS = frozenset({"search_metadata", "searchParameters", "queryContext", "mixed"})


class Slot(NamedTuple):
    """An item, and where it stands so that it can be taken out."""

    path: str
    item: Any
    parent: list[Any] | None
    position: int


def find_items(value: Any, fields: Fields) -> list[Slot]:
    if isinstance(value, list):
        return list(_in_list("", value, fields))
    if not isinstance(value, dict):
        return [Slot("", value, None, 0)]
    if _is_fact_check_response(value):
        return list(_reviews("claims", value["claims"]))
    if _is_google_response(value):
        return list(_in_list("items", value.get("items", []), fields))
    lists = dict(_lists("", value, fields))
    for paths in ENGINES.values():
        if paths[0] in lists:
            return [s for p in paths if p in lists for s in _in_list(p, lists[p], fields)]
    chosen = [path for path in lists if not _PANEL.fullmatch(path.split(".")[0])]
    if not chosen and _is_empty_response(value, fields):
        return []
    if is_item(value, fields):
        return [Slot("", value, None, 0)]
    if not lists:
        # Hand over the likeliest items, so that the error lists their keys.
        nested = [(k, v) for k, v in value.items() if isinstance(v, list) and v]
        for key, items in nested:
            if isinstance(items[0], dict) or key in _RESULT_KEYS:
                return list(_in_list(key, items, fields))
        return [Slot("", value, None, 0)]
    return [slot for path in chosen or lists for slot in _in_list(path, lists[path], fields)]


def unread_lists(value: Any, slots: list[Slot], fields: Fields) -> list[str]:
    """The panels of a response, such as "people also ask", that link to pages and are not read."""
    if not isinstance(value, dict) or any(slot.parent is None for slot in slots):
        return []
    read = {id(slot.parent) for slot in slots}
    return [
        path
        for path, items in _lists("", value, fields)
        if id(items) not in read
        and any(isinstance(i, dict) and {"title", "url"} <= fields.match(i).keys() for i in items)
        and not re.search("related_?searches", path, re.I)
    ]


def remove(value: Any, slots: list[Slot]) -> None:
    """Take items out of the value that they were found in."""
    dropped: dict[int, tuple[list[Any], set[int]]] = {}
    for slot in slots:
        if slot.parent is not None:
            dropped.setdefault(id(slot.parent), (slot.parent, set()))[1].add(slot.position)
    for parent, positions in dropped.values():
        parent[:] = [item for i, item in enumerate(parent) if i not in positions]
    # A claim is only the wrapper of its reviews.
    claims: Any = value.get("claims") if isinstance(value, dict) else value
    if _are_reviewed_claims(claims):
        claims[:] = [
            c for c in claims if c.get("claimReview") or id(c.get("claimReview")) not in dropped
        ]


def is_item(value: Any, fields: Fields) -> bool:
    """Whether an object is evidence itself. A wrapper may have a name or an address too."""
    if not isinstance(value, dict):
        return False
    own = _content_fields(value, fields)
    inner = (i for v in value.values() if isinstance(v, list) for i in v if isinstance(i, dict))
    return own > 1 or (own == 1 and all(_content_fields(item, fields) < 2 for item in inner))


def _content_fields(value: dict[str, Any], fields: Fields) -> int:
    flat = fields.flatten(value)
    matched = fields.match(flat)
    return sum(any(isinstance(flat[key], str) for key in matched.get(f, ())) for f in CONTENT)


def _lists(path: str, value: Mapping[str, Any], fields: Fields) -> Iterator[tuple[str, list[Any]]]:
    for key, inner in value.items():
        where = f"{path}.{key}" if path else key
        if isinstance(inner, dict):
            yield from _lists(where, inner, fields)
        elif isinstance(inner, list) and (
            any(is_item(item, fields) for item in inner)
            or (not inner and any(where == paths[0] for paths in ENGINES.values()))
        ):
            yield where, inner


def _in_list(path: str, items: list[Any], fields: Fields) -> Iterator[Slot]:
    if _are_reviewed_claims(items):
        yield from _reviews(path, items)
        return
    for position, item in enumerate(items):
        where = f"{path}[{position}]"
        if isinstance(item, list) or (
            isinstance(item, dict)
            and not is_item(item, fields)
            and (next(_lists("", item, fields), None) or _is_empty_response(item, fields))
        ):
            # A list of responses, one for each query.
            for slot in find_items(item, fields):
                yield slot._replace(path=f"{where}.{slot.path}".replace(".[", "["))
        else:
            yield Slot(where, _with_page_url(item), items, position)


def _with_page_url(item: Any) -> Any:
    """In Google's image results `link` is the picture, and the page is elsewhere."""
    image = item.get("image") if isinstance(item, dict) else None
    if isinstance(image, dict) and "contextLink" in image:
        return {**item, "url": image["contextLink"]}
    return item


def _is_google_response(value: dict[str, Any]) -> bool:
    return value.get("kind") == "customsearch#search" and isinstance(value.get("items", []), list)


def _is_empty_response(value: dict[str, Any], fields: Fields) -> bool:
    if _content_fields(value, fields) > 1 or any(value.get(key) for key in _RESULT_KEYS):
        return False
    return (
        not _ENGINE_KEYS.isdisjoint(value)
        or any(value.get(key) == [] for key in _RESULT_KEYS)
        or (bool(value) and all(inner == [] for inner in value.values()))
    )


def _is_fact_check_response(value: dict[str, Any]) -> bool:
    return _are_reviewed_claims(value.get("claims"))


def _are_reviewed_claims(claims: Any) -> bool:
    return (
        isinstance(claims, list)
        and all(isinstance(claim, dict) for claim in claims)
        and any(isinstance(claim.get("claimReview"), list) for claim in claims)
    )


def _reviews(path: str, claims: list[dict[str, Any]]) -> Iterator[Slot]:
    """Google's Fact Check Tools: each review of a claim is a page, and so an item."""
    for number, claim in enumerate(claims):
        reviews = claim.get("claimReview")
        if not (
            isinstance(reviews, list) and reviews and all(isinstance(r, dict) for r in reviews)
        ):
            yield Slot(f"{path}[{number}]", claim, claims, number)
            continue
        for position, review in enumerate(reviews):
            parts = {"Claim": claim.get("text"), "Rating": review.get("textualRating")}
            item = {
                "title": review.get("title"),
                "text": " ".join(f"{name}: {text}" for name, text in parts.items() if text),
                "url": review.get("url"),
                "date": review.get("reviewDate"),
                "claim": claim.get("text"),
                "claim_review": True,
            }
            yield Slot(f"{path}[{number}].claimReview[{position}]", item, reviews, position)
