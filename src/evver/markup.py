"""Removes the markup and entities that search engines and feeds leave in text."""

import html
import re

# Only real HTML names, so that "x <y and z> w" and "<name withheld>" stay text.
_INLINE = "a|abbr|b|cite|code|em|font|i|mark|s|small|span|strong|sub|sup|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|div|figcaption|figure|h[1-6]|head|hr|html|img|li|ol|p|pre|section"
    "|table|tbody|td|th|thead|time|tr|ul"
)
_TAG = re.compile(
    rf"</?(?:({_INLINE})|{_BLOCK})(?:\s+[\w:-]+\s*=[^<>]*+|\s*/?)>|<!--[^<>]*+>", re.IGNORECASE
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,10});")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # left in text that was copied from a terminal
_SURROGATE = re.compile("[\ud800-\udfff]")


def plain_text(text: str | None) -> str:
    """The text as a reader would see it, on one line."""
    if not text:
        return ""
    # Twice, because feeds escape text that was escaped already.
    for _ in range(2):
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "<" in text:
        text = _TAG.sub(lambda tag: "" if tag[1] else " ", text)
    if not text.isascii():
        # JSON can hold half a character, which no encoder or tokenizer accepts.
        text = _SURROGATE.sub("\ufffd", text)
    return " ".join(text.split())
