"""What people see: messages, a progress bar and the table of results."""

import re
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from evver import Assessment, Evidence
from evver.explain import Word
from evver.labels import LABELS
from evver.markup import plain_text

T = TypeVar("T")

# Control characters and direction overrides, with which text could redraw the screen.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_HEADER = "   #  Verdict  Label         Prob  Evidence"
_INDENT = " " * _HEADER.index("Evidence")


def printable(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def progress(items: Iterable[T], hide: bool = False) -> Iterable[T]:
    """Count items on standard error, once the work has taken a second."""
    if hide or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    counted: Iterable[T] = tqdm(items, unit=" items", delay=1, leave=False)
    return counted


def print_row(number: int, evidence: Evidence, assessment: Assessment, words: list[Word]) -> None:
    """One item of the table. Rows are printed as they come, so no width depends on the data."""
    if number == 1:
        print(_HEADER)
    width = max(40, shutil.get_terminal_size((100, 24)).columns - len(_INDENT))
    shown = printable(plain_text((evidence.title or evidence.text or evidence.url or "")[:2000]))
    if evidence.id is not None and "://" not in str(evidence.id):
        shown = f"[{printable(str(evidence.id))[-24:]}] {shown}"
    shown = shown if len(shown) <= width else f"{shown[: width - 3]}..."
    label, probabilities = assessment.label, assessment.probabilities
    probability = f"{probabilities[label]:.2f}" if label and probabilities else "-"
    verdict = "keep" if assessment.keep else "reject"
    print(f"{number:>4}  {verdict:<7}  {label or '-':<12}  {probability:<4}  {shown}")
    notes = list(assessment.reasons)
    if assessment.flags:
        notes.append(f"flags: {', '.join(assessment.flags)}")
    if words:
        notes.append("words: " + ", ".join(f"{w['word']} ({w['weight']:+.1f})" for w in words))
    for note in notes:
        for line in textwrap.wrap(f"- {printable(note)}", width, subsequent_indent="  "):
            print(_INDENT + line)


class Tally:
    def __init__(self) -> None:
        self._labels: Counter[str | None] = Counter()
        self._kept = 0

    def add(self, assessment: Assessment) -> None:
        self._labels[assessment.label] += 1
        self._kept += assessment.keep

    def __str__(self) -> str:
        total = self._labels.total()
        counts = [f"{self._labels[label]:,} {label}" for label in LABELS]
        if self._labels[None]:
            counts.append(f"{self._labels[None]:,} unjudged")
        return (
            f"{total:,} item{'s' * (total != 1)}: {', '.join(counts)}. "
            f"{self._kept:,} kept, {total - self._kept:,} rejected."
        )
