"""Recognises a fact-check on any site by its label, its byline or its ruling."""

import re

_CHECK = r"fact[- ]?check"
_CHECKERS = (
    r"politifact|snopes|factcheck\.org|full fact|africa check|lead stories|check your fact"
    rf"|alt news|boom ?live|pesacheck|newschecker|vera files|(?:reuters|afp|ap|aap"
    rf"|rmit abc) {_CHECK}"
)
_VERDICT = (
    r"(?:(?:mostly|partly|partially|half)[ -])?(?:false|true)|misleading|miscaptioned|altered"
    r"|missing context|pants on fire|unproven|incorrect|fake"
)
_MEDIA = r"(?:photo(?:graph)?|video|image|picture|clip|footage|screenshot)s?"
_TITLE = re.compile(
    # "AP Fact Check: ...", "... | Fact check", "Fact-checking the debate"
    rf"^\W*(?:(?:[\w.]+ ){{0,2}}(?:{_CHECK}(?:ed|er)?|faktencheck)|cek fakta|{_CHECKERS})"
    r"(?: ?[:|\]]| [-–—] )"
    rf"|(?:[|:(\[] ?| [-–—] )(?:[\w.]+ )?{_CHECK}[)\]]?(?:$| [|–—-] )"
    rf"|^{_CHECK}ing (?:the |claims? |(?:[\w.]+ ){{0,2}}\w+['’]s )"
    # "No, this video does not show ..."
    rf"|^no[,!] (?:this|these|that) (?:[\w-]+ ){{0,2}}{_MEDIA} .{{0,60}}(?:not|n['’]t)\b"
    rf"|^(?:this|these|viral) (?:[\w-]+ )?{_MEDIA} (?:does|do)(?: not|n['’]t) show\b"
    r"|^(?:es falso|é falso|no es cierto) que\b",
    re.IGNORECASE,
)
_OPENING = re.compile(
    rf"^\W*(?:by (?:[\w.]+ ){{0,3}}(?:{_CHECK}\b|{_CHECKERS})|{_CHECK}:"
    rf"|by [\w. ]{{3,40}}[,|] (?:{_CHECKERS})\b)",
    re.IGNORECASE,
)
_ANYWHERE = re.compile(
    rf"\bwe rate (?:this|the|it|that|his|her)\b[^.]{{0,120}}?\b(?:{_VERDICT})\b"
    rf"|\b(?:our (?:rating|ruling|verdict)|verdict|ap['’]s assessment): (?:{_VERDICT})(?:\.|$)"
    rf"|\bthis (?:story|article|{_CHECK}) (?:was )?(?:originally |first )?"
    rf"(?:published|produced|appeared|written) (?:by|on|in|at) (?:the )?(?:{_CHECKERS})",
    re.IGNORECASE,
)
_HINTS = (
    "we rate",
    "rating:",
    "ruling:",
    "verdict:",
    "assessment:",
    "this story",
    "this article",
    "this fact",
)
_END_CHARACTERS = 1500


def fact_check_wording(title: str, text: str) -> str | None:
    """The words that give a fact-check away, if there are any."""
    found = _TITLE.search((title or text)[:200]) or _OPENING.match(text[:200])
    if not found:
        ends = (
            text
            if len(text) < 2 * _END_CHARACTERS
            else f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"
        )
        lower = ends.lower()
        found = _ANYWHERE.search(ends) if any(hint in lower for hint in _HINTS) else None
    return found[0].strip(" :|-–—[]()")[:80] if found else None
