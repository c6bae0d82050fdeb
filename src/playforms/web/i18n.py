"""Languages. English is in the source; each other one is all the `.po` files of its folder."""

from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

LOCALES = Path(__file__).with_name("locales")
LANGUAGES = {"en": "English", "fr": "Français"}


def N_(text: str) -> str:
    """Marks text that is translated later, when the viewer is known."""
    return text


def choose(*wishes: str) -> str:
    """The first language that we have. A wish may be a whole Accept-Language header."""
    tags = (tag.strip()[:2].lower() for wish in wishes for tag in wish.split(","))
    return next((tag for tag in tags if tag in LANGUAGES), "en")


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
