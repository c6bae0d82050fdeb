"""Generated input for the YAML builder: it returns plain data or its own error, and nothing else."""

import yaml
from hypothesis import given
from hypothesis import strategies as st

from playforms import yaml12

PIECES = [
    *("a", "b", "1", "0x", ".5", "é", "<<", ": ", "- ", "? ", ", ", "\n", "\n  ", "\r\n", "\t"),
    *("[", "]", "{", "}", "&a ", "&b ", "*a", "*b", "!", "!!int ", "!!map ", "!%ff ", "'", '"'),
    *(
        "\\ud800",
        "\\U",
        "|",
        ">-",
        "#",
        "---",
        "...",
        "%YAML 1.2\n",
        "%TAG ! %ff\n",
        "\ufeff",
        "\0",
    ),
]
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


@given(
    st.binary() | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda p: "".join(p).encode())
)
def test_any_bytes_load_or_are_refused_with_a_place(data):
    try:
        document = yaml12.Document(data, "f", yaml12.Limits())
    except yaml12.YamlError as error:
        assert error.problem.position.line >= 1
    else:
        assert yaml.safe_dump(document.value)
        for key in document.value if isinstance(document.value, dict) else ():
            assert document.locate([key, 0, "a"]).line >= 1


@given(DATA, st.booleans())
def test_what_is_dumped_reads_back(value, indents_lists):
    text = yaml12.dump(value, indents_lists=indents_lists)
    assert yaml12.Document(text.encode(), "f", yaml12.Limits()).value == value
