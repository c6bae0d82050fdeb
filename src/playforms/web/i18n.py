"""Languages. English is in the source; each other one is all the `.po` files of its folder."""

import re
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

LOCALES = Path(__file__).with_name("locales")
LANGUAGES = {"en": "English", "fr": "Français"}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def N_(text: str) -> str:
    """Marks text that is translated later, when the viewer is known."""
    return text


def choose(*wishes: str) -> str:
    """The first language that we have. A wish may be a whole Accept-Language header."""
    tags = (tag.strip()[:2].lower() for wish in wishes for tag in wish.split(","))
    return next((tag for tag in tags if tag in LANGUAGES), "en")


def translate(language: str, text: str) -> str:
    """Also text that a service has put numbers in: its entry has `#` for each, in order."""
    # To gettext, the empty text means the header of the catalog.
    if not text:
        return ""
    gettext = translations(language).gettext
    if (translated := gettext(text)) != text:
        return translated
    pattern, numbers = _NUMBER.sub("#", text), iter(_NUMBER.findall(text))
    if (translated := gettext(pattern)) == pattern:
        return text
    return re.sub("#", lambda _: next(numbers, "#"), translated)


@cache
def translations(language: str) -> NullTranslations:
    files = sorted((LOCALES / language).glob("*.po"))
    if not files:
        return NullTranslations()
    from babel.messages import Catalog, mofile, pofile

    merged, compiled = Catalog(language, fuzzy=False), BytesIO()
    for path in files:
        for message in pofile.read_po(BytesIO(path.read_bytes()), abort_invalid=True):
            if message.id:
                merged[message.id] = message
    mofile.write_mo(compiled, merged)
    return GNUTranslations(BytesIO(compiled.getvalue()))
