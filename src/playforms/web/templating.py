"""Finds and compiles templates, and gives them their filters and globals."""

import json
import threading
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, Template

from playforms import __version__
from playforms.web import assets, colours, i18n, images, markup
from playforms.web.admin import controls, menu

_FOLDER = Path(__file__).with_name("templates")
# Or the crowd that meets a restarted server would compile each template once per person.
_compiling = threading.RLock()


class _OneCompilationAtATime(Environment):
    def get_template(self, *arguments: Any, **options: Any) -> Template:
        with _compiling:
            return super().get_template(*arguments, **options)


def template(language: str, name: str) -> Template:
    with _compiling:
        return _environment(language).get_template(name)


@cache
def _environment(language: str) -> Environment:
    """One for each language, so that macros translate without being given the context."""
    translate = partial(i18n.translate, language)
    environment = _OneCompilationAtATime(
        loader=FileSystemLoader(_FOLDER),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.install_gettext_translations(  # type: ignore[attr-defined]
        i18n.translations(language), newstyle=True
    )
    environment.globals |= {
        "icon": assets.icon,
        "asset": assets.address,
        "languages": [(tag, name, "") for tag, name in i18n.LANGUAGES.items()],
        "admin_menu": menu.menu_for,
        "version": __version__,
    }
    environment.filters |= {
        "markdown": markup.markdown,
        "sanitize": markup.sanitize,
        "tone": colours.tone,
        "classes": colours.classes,
        "moment": _moment,
        "image_version": images.version,
        "translate": translate,
        "code_spans": lambda text: markup.code_spans(translate(text)),
        "upper_first": lambda text: text[:1].upper() + text[1:],
        "as_json": partial(json.dumps, ensure_ascii=False),
        "label": lambda name: translate(controls.label(name)),
    }
    environment.tests["own_path"] = lambda url: url[:1] == "/" and url[:2] != "//"
    environment.tests["iso_time"] = _is_iso_time
    return environment


def _is_iso_time(value: object) -> bool:
    try:
        return isinstance(value, str) and value[10:11] == "T" and bool(_moment(value))
    except (ValueError, OverflowError):
        return False


def _moment(value: datetime | str) -> datetime:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
