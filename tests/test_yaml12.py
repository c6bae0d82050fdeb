import pytest

from playforms.yaml12 import Document, Limits, YamlError


def load(text, **limits):
    return Document(text if isinstance(text, bytes) else text.encode(), "f", Limits(**limits))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((word, word) for word in ("yes", "on", "1:30", "1_000", "2030-01-06T08:00:00Z")),
        *{"True": True, "0755": 755, "0o17": 15, "0x1F": 31, "1e3": 1000, "1.0": 1}.items(),
        *{"~": None, "": None, "'1'": "1", "!!str 1": "1", "-.5": -0.5}.items(),
    ],
)
def test_scalars_follow_the_core_schema(text, value):
    found = load(f"key: {text}").value["key"]
    assert (found, type(found)) == (value, type(value))


def test_own_keys_beat_merged_ones_and_positions_follow_merges():
    document = load("base: &b {a: 1, b: 2}\nitem:\n  b: 3\n  <<: *b\n")
    assert document.value["item"] == {"a": 1, "b": 3}
    assert str(document.locate(["item", "a"])) == "f:1:11"
    assert str(document.locate(["item", "b", "nope"])) == "f:3:3"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    assert load("\r\na: |\r\n  é\r\n  b\r\n".encode(encoding)).value == {"a": "é\nb\n"}


@pytest.mark.parametrize(
    "line",
    [
        "p: !hunter2",
        "p: *hunter2",
        'p: "hunter2\\q"',
        "p: hunter2: x",
        "p: @hunter2",
        "a: hunter2",
        "--- hunter2",
        "p: {{ hunter2 }}",
    ],
)
def test_errors_give_the_line_and_never_quote_it(line):
    with pytest.raises(YamlError) as caught:
        load(f"a: 1\n{line}\n")
    assert caught.value.problem.position.line == 2
    assert "hunter2" not in f"{caught.value} {caught.value.problem}"


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        ("[" * 5000, "YAML_MAX_DEPTH"),
        (
            "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(110)),
            "YAML_MAX_DEPTH",
        ),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "YAML_MAX_MB",
        ),
        ("#" * 100_001, "YAML_MAX_MB"),
    ],
    ids=["nesting", "nesting by alias", "alias bomb", "size"],
)
def test_limits_are_refused_by_name(text, setting):
    with pytest.raises(YamlError, match=setting):
        load(text, max_bytes=100_000)


@pytest.mark.parametrize(
    ("text", "cause"), [("a:\n\tb: 1", "not tabs"), ("a:\u00a0\n  b: 1", "no-break space")]
)
def test_an_invisible_fault_is_named(text, cause):
    with pytest.raises(YamlError, match=cause):
        load(text)
