"""Markdown and HTML that an author wrote, made safe to put in a page."""

import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from playforms.web import colours

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from nh3 import Cleaner

_STYLES = (
    "color background-color font-weight font-style font-size font-family text-align"
    " text-decoration white-space vertical-align border border-color border-radius"
    " border-collapse padding width max-width"
)


def sanitize(html: object) -> Markup:
    """Keeps text, tables, links, images and colours. Scripts, forms, ids and `hx-` go."""
    return Markup(_cleaner().clean("" if html is None else str(html)))


def markdown(text: object) -> Markup:
    return sanitize(_parser().render("" if text is None else str(text)))


def code_spans(text: str) -> Markup:
    """Our own short descriptions, whose only markup is `code`."""
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


@cache
def _cleaner() -> "Cleaner":
    import nh3

    return nh3.Cleaner(
        tags=nh3.ALLOWED_TAGS | {"font"},
        attributes={
            **nh3.ALLOWED_ATTRIBUTES,
            "*": {"class", "style", "title"},
            "font": {"color"},
        },
        attribute_filter=lambda _, name, text: colours.classes(text) if name == "class" else text,
        filter_style_properties=set(_STYLES.split()),
        # Following a link must not cost the answers typed so far.
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
