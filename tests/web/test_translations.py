import re

from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

from playforms.resources.kinds import KINDS
from playforms.resources.record import attributes
from playforms.status.report import TITLES
from playforms.web import i18n
from playforms.web.admin.controls import label

SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def messages():
    found = extract_from_dir(
        i18n.LOCALES.parent, SOURCES, {"**.html": {"silent": "false"}}, DEFAULT_KEYWORDS
    )
    return {message: file for file, _, message, _, _ in found}


def test_every_text_is_translated_with_its_placeholders():
    catalog, wrong = i18n.translations("fr")._catalog, []
    for message, file in messages().items():
        english, key = (
            (message, message) if isinstance(message, str) else (message[1], (message[0], 1))
        )
        french = catalog.get(key, "")
        if not french or set(re.findall(r"%\S?\w*", french)) != set(
            re.findall(r"%\S?\w*", english)
        ):
            wrong.append(f"{file}: {message}")
    assert not wrong, "\n".join(wrong)


def test_records_and_status_rows_are_translated():
    fields = [field for kind in KINDS for field in attributes(kind).values()]
    texts = {
        *TITLES.values(),
        *(text for kind in KINDS for text in (kind.kind.title, kind.__doc__)),
    }
    texts |= {field.description for field in fields}
    texts |= {label(field.name) for field in fields if not field.name.startswith("use_for")}
    assert texts - i18n.translations("fr")._catalog.keys() == set()
