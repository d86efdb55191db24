"""Markdown as HTML that runs nothing, loads nothing and hides nothing.

Only the tags named here are ever written. Raw HTML is shown as text, and an image as its address.
"""

import re
from typing import Any

import pyromark
from markupsafe import Markup, escape

from skillyard.web.rendering import visible

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "HtmlBlock": "pre",
    "Item": "li",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "s",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
}
_EMPTY_TAGS = {"SoftBreak": "\n", "HardBreak": "<br>", "Rule": "<hr>"}


def as_html(text: str) -> Markup:
    pieces: list[str] = []
    closings: list[str] = []
    for event in pyromark.events(visible(text), options=_OPTIONS):
        name, content = _parts(event)
        if name == "Start":
            opening, closing = _element(*_parts(content))
            pieces.append(opening)
            closings.append(closing)
        elif name == "End":
            pieces.append(closings.pop())
        elif name in ("Code", "InlineHtml"):
            pieces.append(f"<code>{_text(content)}</code>")
        else:
            pieces.append(_EMPTY_TAGS.get(name) or _text(content))
    return Markup("".join(pieces))


def is_web_address(address: str) -> bool:
    return bool(_WEB_ADDRESS.match(address))


def _parts(event: Any) -> tuple[str, Any]:
    return (event, "") if isinstance(event, str) else next(iter(event.items()))


def _text(text: str) -> str:
    """An entity can spell an invisible character, so parsed text is checked again."""
    return str(escape(visible(text)))


def _element(name: str, details: Any) -> tuple[str, str]:
    if name == "Link" and is_web_address(details["dest_url"]):
        address = _text(details["dest_url"])
        return f'<a href="{address}" title="{address}" rel="noopener noreferrer" target="_blank">', "</a>"
    if name in ("Link", "Image"):
        label = "image: " if name == "Image" else ""
        return label, f' <span class="place">({_text(details["dest_url"])})</span>'
    if name == "List":
        return ("<ul>", "</ul>") if details is None else (f'<ol start="{int(details)}">', "</ol>")
    # The page has headings of its own above these.
    tag = f"h{min(int(details['level'][1]) + 2, 6)}" if name == "Heading" else _TAGS.get(name, "span")
    return f"<{tag}>", f"</{tag}>"
