import re

from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

from playforms.web import i18n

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
