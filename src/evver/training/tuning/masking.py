"""Takes out of training text what names its publisher: site names and boilerplate."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from evver.model.inputs import normalise
from evver.training.corpus import Row

SHINGLE = 4
_SEPARATOR = re.compile(r" (?:[-|»:•]|::) ")
# Wording that makes a page a fact-check is the signal, however often a publisher repeats it.
_VERDICT = re.compile(
    r"fact|check|false|true|truth|fiction|hoax|fake|claim|\brat(?:e|ing)|ruling|verdict|debunk",
    re.IGNORECASE,
)


def mask(rows: Sequence[Row], seed: int) -> tuple[list[Row], list[str]]:
    """The rows without their publishers' marks, and the site names that were found."""
    by_publisher: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        plain = replace(row, title=normalise(row.title), text=normalise(row.text))
        by_publisher[row.publisher].append(plain)
    affixes = {
        name: _title_affixes(name, [row.title for row in group])
        for name, group in by_publisher.items()
    }
    names = sorted({a for found in affixes.values() for a in found if not _VERDICT.search(a)})
    names = names or ["News"]
    rng = random.Random(seed)
    masked = []
    for publisher, group in by_publisher.items():
        own_name = _name_pattern(publisher, affixes[publisher])
        boilerplate = _boilerplate(group)
        for row in group:
            # Another site's name keeps the sentence whole and makes names worthless as a clue.
            other = rng.choice(names).replace("\\", "")
            title = own_name.sub(other, _without_affixes(row.title, affixes[publisher]))
            text = own_name.sub(other, _without_shingles(row.text, boilerplate))
            if title or text:
                masked.append(replace(row, title=title, text=text))
    return masked, names


def without_site_name(publisher: str, titles: Sequence[str]) -> list[str]:
    """One publisher's titles, without the likes of " - CNN"."""
    titles = [title.replace(" – ", " - ").replace(" — ", " - ") for title in titles]
    affixes = _title_affixes(publisher, titles)
    return [_without_affixes(title, affixes) for title in titles]


def _stem(publisher: str) -> str:
    return _letters(publisher.split(".")[0]).removeprefix("the")


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _title_affixes(publisher: str, titles: Sequence[str]) -> set[str]:
    """The parts of titles, such as "CNN" in "... - CNN", that name the site."""
    counts: Counter[str] = Counter()
    for title in titles:
        parts = _SEPARATOR.split(title)
        if len(parts) > 1:
            counts.update(part for part in (parts[0], parts[-1]) if 1 < len(part) <= 40)
    stem = _stem(publisher)
    return {
        part
        for part, count in counts.items()
        if (len(stem) > 2 and _letters(part).removeprefix("the").startswith(stem))
        or (count >= 3 and not _VERDICT.search(part) and _letters(part))
    }


def _without_affixes(title: str, affixes: set[str]) -> str:
    parts = _SEPARATOR.split(title)
    kept = [part for part in parts if part not in affixes]
    return title if len(kept) in (0, len(parts)) else " - ".join(kept)


def _name_pattern(publisher: str, affixes: set[str]) -> re.Pattern[str]:
    """Matches "Daily Planet" and "DailyPlanet.com" for dailyplanet.com, but not "daily planet"."""
    stem = _stem(publisher)
    spellings = [re.escape(a) for a in sorted(affixes) if " " in a and not _VERDICT.search(a)]
    if publisher:
        spellings.append(f"(?i:{re.escape(publisher)})")
    if len(stem) > 3 and not re.fullmatch("factcheck(er|ing)?", stem):
        spellings.append(f"{stem[0].upper()}(?i:[ -]?{'[ -]?'.join(stem[1:])})")
    elif stem:
        spellings.append(stem.upper())
    return re.compile(rf"\b(?:{'|'.join(spellings) or '(?!)'})\b")


def _shingles(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[i:] for i in range(SHINGLE)), strict=False))


def _boilerplate(rows: Sequence[Row]) -> set[tuple[str, ...]]:
    """Runs of words that a publisher repeats on many pages: footers, bylines, appeals."""
    found: set[tuple[str, ...]] = set()
    for source in {row.source for row in rows}:
        texts = [row.text for row in rows if row.text and row.source == source]
        counts: Counter[tuple[str, ...]] = Counter()
        for text in texts:
            counts.update(set(_shingles(text.split())))
        often = max(6, len(texts) // 12)
        found |= {s for s, n in counts.items() if n >= often and not _VERDICT.search(" ".join(s))}
    return found


def _without_shingles(text: str, boilerplate: set[tuple[str, ...]]) -> str:
    words = text.split()
    hits = [shingle in boilerplate for shingle in _shingles(words)]
    # A lone hit is ordinary English ("in the United States"); boilerplate runs on.
    covered = {
        j
        for i in range(len(hits) - 1)
        if hits[i] and hits[i + 1]
        for j in range(i, i + SHINGLE + 1)
    }
    return " ".join(word for i, word in enumerate(words) if i not in covered)
