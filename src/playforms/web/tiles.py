"""Which forms the home page shows, and under which categories. Pure."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from playforms.forms.definition import Category, Form


@dataclass(frozen=True)
class Branch:
    name: str
    path: str
    icon: str
    count: int
    branches: list["Branch"]


def category_tree(categories: Sequence[Category], forms: Iterable[Form]) -> list[Branch]:
    """The categories that hold one of these forms, themselves or further down."""
    counts = Counter(path for form in forms for path in _paths(form))

    def grow(level: Sequence[Category], above: str) -> list[Branch]:
        return [
            Branch(each.name, path, each.icon, counts[path], grow(each.items, f"{path}/"))
            for each in level
            if counts[path := above + each.name]
        ]

    return grow(categories, "")


def in_category(forms: Iterable[Form], path: str) -> list[Form]:
    return [form for form in forms if not path or path in _paths(form)]


def search(forms: Iterable[Form], query: str) -> list[Form]:
    """The forms that have every word; first those that have them in their name."""
    words = _folded(query).split()

    def has_words(*texts: str) -> bool:
        text = _folded(" ".join(texts))
        return all(word in text for word in words)

    found = [form for form in forms if has_words(form.name, form.description, *form.categories)]
    return sorted(found, key=lambda form: not has_words(form.name))


def _paths(form: Form) -> set[str]:
    return _with_parents(*form.categories)


@lru_cache(maxsize=1024)
def _with_parents(*categories: str) -> set[str]:
    chains = [category.split("/") for category in categories]
    return {"/".join(chain[: depth + 1]) for chain in chains for depth in range(len(chain))}


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return (
        letters
        if letters.isascii()
        else "".join(c for c in letters if not unicodedata.combining(c))
    )
