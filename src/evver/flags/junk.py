"""Recognises what a crawler got instead of the page. News about such things is not junk."""

import re

from evver.sources.address import Address

# A wall is short. Past this length the page has something else to say.
LONGEST_WALL = 1200


def _any(**kinds: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()))


_ERRORS = (
    r"(?:page|file|article|content|resource|url|site)? ?not (?:be )?(?:found|available)|forbidden"
    r"|unauthori[sz]ed|bad (?:gateway|request)|(?:internal )?server error|gateway time-?out"
    r"|(?:service|page|site|content|video) (?:temporarily )?unavailable|too many requests"
    r"|something went wrong|an error (?:has )?occurred|(?:site |page )?under (?:maintenance"
    r"|construction)"
    r"|account suspended|nothing found|moved permanently|this site can't be reached"
)
# Each must be a whole title, or a whole part of one such as "Page not found | The Herald".
_TITLES = _any(
    error_page=rf"(?:(?:oops|sorry|error|http|[345]\d\d)\W*)*(?:{_ERRORS})(?:\W*(?:error"
    rf"|[45]\d\d))*"
    r"|(?:http )?error(?: (?:code )?[45]\d\d| page)?|(?:40[134]|50[023])(?: error| page)?",
    bot_wall=r"just a moment|one moment,? please|attention required|access denied|please wait"
    r"|are you (?:a )?(?:robot|human)|(?:security|robot|bot|human) (?:check|verification)|captcha"
    r"|access to this page has been denied|pardon our interruption|checking your browser"
    r"|request (?:rejected|blocked)|you have been blocked"
    r"|verify(?:ing)? (?:that )?you are (?:a )?human"
    r"|javascript is (?:not available|disabled|required)|ddos-guard|redirecting|loading",
    login_wall=r"(?:please )?(?:log|sign) ?(?:in|into|up)(?: (?:or|and|to) (?:(?:log|sign) ?(?:in"
    r"|up)"
    r"|register|continue|view|your account|to view))*|log in(?:to| to) (?:facebook|x|twitter"
    r"|instagram)"
    r"|subscribe to (?:read|continue(?: reading)?)|(?:subscription|login) required",
    cookie_wall=r"before you continue(?: to \w+(?: \w+)?)?|we value your privacy"
    r"|your privacy choices"
    r"|cookie (?:consent|settings|notice|preferences)|cookies? (?:required|disabled|absent)",
)
# What such pages say to their visitor.
_SENTENCES = _any(
    error_page=r"page (?:that )?you(?:'re| are| were| have)? (?:looking for|requested|trying to)"
    r"|(?:the requested|this|that|the) (?:url|page|resource)(?: \S+)? (?:was not|could not be"
    r"|cannot be"
    r"|can't be|does not|doesn't|no longer|is not|isn't|is no longer) (?:found|exist|available)"
    r"|we (?:can't|cannot|couldn't|could not) (?:seem to )?find (?:the|that|this) page"
    r"|no information is available for this page|^(?:error )?[45]\d\d\W+(?:page )?(?:not found"
    r"|forbidden)"
    r"|server (?:encountered an|is temporarily unable)|^please try again later"
    r"|this (?:content|video) (?:isn't|is not|is no longer) available",
    bot_wall=r"(?:please|you need to|you must|^) ?(?:enable|turn on) (?:js|javascript|cookies)"
    r"|(?:verify|verifying|confirm|prove|make sure|know) (?:that )?you(?:'re| are) (?:a "
    r"|not a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection)|complete the (?:security check|captcha)"
    r"|unusual (?:traffic|activity) from your|^(?:cloudflare )?ray id|security of your connection"
    r"|you don't have permission to access|javascript is (?:disabled|not available|required)"
    r"|you have been blocked|is using a security service|security by cloudflare"
    r"|your browser (?:is not|does not|supports)|disable (?:your|any) ad ?blocker"
    r"|made us think you were a bot|site won't allow us|switch to a supported browser",
    login_wall=r"(?:^|please |you must |you need to )(?:log ?in|sign in|sign up|subscribe|register"
    r"|be logged in|create an? (?:free )?account)\b.{0,40}\bto (?:continue|read|view|see|access"
    r"|keep reading|unlock)"
    r"|already (?:a subscriber|have an account)|forgot(?:ten)? (?:your )?(?:password|account)"
    r"|this (?:article|content|story) is (?:only )?(?:available|reserved|for) .{0,20}subscribers"
    r"|you(?:'ve| have) reached your .{0,30}limit",
    cookie_wall=r"^(?:we(?: and our \w+(?: \w+)?)?|this (?:web)?site"
    r"|our (?:web)?site) (?:also )?uses? cookies"
    r"|^by (?:clicking|continuing|using).{0,80}(?:you (?:agree|consent|accept))|^accept (?:all"
    r"|cookies)"
    r"|^(?:reject all|manage (?:your )?(?:cookie|preferences|settings))|^we value your privacy",
)
# Most text has none of these, which spares it the patterns above.
_HINT = re.compile(
    r"you|cookie|page|javascript|enable|server|found|forbidden|in to|subscribe|available|ray id"
)
_FILE_NAME = re.compile(
    r"[\w()%+./-]+\.(?:jpe?g|png|gif|webp|svg|bmp|heic|mp[34]|mov|pdf|docx?|xlsx?|zip)|(?:img|dsc"
    r"|pxl)[_-]?\d[\d_-]+"
)
_BYTES = re.compile(
    r"%PDF-\d|.?PNG\W.{0,8}IHDR|.{0,8}JFIF\0|GIF8[79]a|PK\x03\x04|.{0,200}/FlateDecode"
)
_SEARCH_TITLE = re.compile(
    r".+ (?:- google search|- bing|at duckduckgo|- yahoo search results)"
    r"|search results(?: for\b.*)?"
)
_SEARCH_PAGE = re.compile(
    r"(?:google\.(?:com?\.)?[a-z]{2,3}|bing\.com|search\.(?:yahoo|brave)\.com|yandex\.[a-z]+"
    r"|ecosia\.org)"
    r"(?:/images|/news)?/search|(?:html\.)?duckduckgo\.com(?:/html)?|baidu\.com/s"
    r"|youtube\.com/results"
    r"|(?:twitter|x)\.com/search"
)
_NAMES = {
    "error_page": "an error page",
    "bot_wall": "a bot wall",
    "login_wall": "a login wall",
    "cookie_wall": "a cookie wall",
}


def junk(title: str, text: str, address: Address | None = None) -> str | None:
    """What kind of junk an item is, if it is junk."""
    if address and address.query and _SEARCH_PAGE.fullmatch(address.host + address.path):
        return "a page of search results"
    start = (text or title)[:400]
    if _BYTES.match(start) or start.count("\ufffd") > max(8, len(start) // 5):
        return "a file's bytes, not its text"
    if len(text) > LONGEST_WALL:
        return None
    title, text = (part.lower().replace("’", "'") for part in (title[:LONGEST_WALL], text))
    if not text or text == title:
        title, text = text or title, ""
    heading = title or text
    if not (title and text) and _FILE_NAME.fullmatch(heading):
        return "a file name"
    if _SEARCH_TITLE.fullmatch(heading):
        return "a page of search results"
    kind = _wall_text(text or title)
    if not kind and (by_title := _wall_title(heading)):
        # "Access denied" is also a headline, when a story follows it.
        story = title and len(text) > 100 and not _SENTENCES.search(text)
        kind = None if story and not re.search(r"\b[45]0\d\b|not found", title) else by_title
    return _NAMES[kind] if kind else None


def _wall_title(title: str) -> str | None:
    if len(title) > 100:
        return None
    parts = [part.strip(" .!?…") for part in re.split(r" [-–—|·•] ", title)]
    kinds = [m.lastgroup for part in parts if (m := _TITLES.fullmatch(part))]
    rest = [part for part in parts if not _TITLES.fullmatch(part)]
    # What stands beside it may be a site's name, but not a headline.
    return kinds[0] if kinds and all(len(part.split()) <= 4 for part in rest) else None


def _wall_text(text: str) -> str | None:
    """A kind of wall, when its sentences make up most of the text."""
    if not _HINT.search(text):
        return None
    kind, size = None, 0
    for sentence in re.split(r"(?<=[.!?])\s+", text):
        found = _SENTENCES.search(sentence)
        # A message in quotes is being written about.
        if found and not re.search(r"""["“‘]|(?:^|\s)'""", sentence[: found.start() + 1]):
            kind, size = kind or found.lastgroup, size + len(sentence)
    return kind if size >= len(text) / 2 else None
