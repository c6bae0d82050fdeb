import io

import pytest

from playforms.errors import Invalid
from tests.harness.forms import local, text

STORED = [{"id": 1, "name": "a", "gb": 10}, {"id": 2, "name": "b", "gb": 20}]
MARKERS = {"insertMarker": "new", "updateMarker": "changed", "deleteMarker": "gone"}


def table(**keys):
    columns = [
        text("name", required=True),
        {"name": "gb", "type": "number", "maxValue": 50, "default": 1},
    ]
    return {"name": "disks", "type": "table", "default": STORED, "tableFields": columns, **keys}


def test_a_table_is_edited_row_by_row(desk):
    form = desk.form(
        table(**MARKERS, readonlyColumns=["name"]),
        local("sum", "$(disks).reduce((s, d) => s + d.gb, 0)"),
    )
    assert form.answer().edit(add_row="disks").broken == {
        "disks": "rows",
        "disks/n1/name": "required",
    }
    form.answer({"disks/n1/name": "c", "disks/0/gb": "11", "disks/0/name": "x", "disks/1/gb": "20"})
    form.edit(delete_row="disks/1")
    expected = [
        STORED[0] | {"gb": 11, "changed": True},
        STORED[1] | {"gone": True},
        {"name": "c", "gb": 1, "new": True},
    ]
    assert form.extravars == {"disks": expected, "sum": 32}
    assert [row.cells for row in form["disks"].rows] == [["a", "11"], ["b", "20"], ["c", "1"]]
    kept = form.now.answers
    assert form.edit(restore_row="disks/1").edit(delete_row="disks/n1").extravars["disks"] == [
        expected[0],
        STORED[1],
    ]
    form.draft = ""
    assert form.submit(kept).extravars["disks"] == expected


def test_whole_rows_cannot_force_markers_or_columns(desk):
    form = desk.form(table(**MARKERS))
    sent = [
        {"name": "b", "gb": 20, "id": 99, "changed": True},
        {"name": "c", "root": True, "new": True},
    ]
    assert form.submit({"disks": sent}).extravars["disks"] == [
        STORED[1],
        {"name": "c", "gb": 1, "new": True},
        STORED[0] | {"gone": True},
    ]
    locked = desk.form(table(allowInsert=False, allowDelete=False, readonlyColumns=["name"]))
    for sent in (
        [STORED[0]],
        [*STORED, {"name": "c"}],
        [STORED[0], {"name": "x"}],
        [STORED[0], {"name": "b", "gb": 51}],
        "a",
    ):
        with pytest.raises(Invalid, match="not valid: disks"):
            locked.submit({"disks": sent})
    assert (
        locked.answer().edit(add_row="disks").edit(delete_row="disks/0").extravars["disks"]
        == STORED
    )


def test_a_columns_options_can_be_those_that_the_table_has_not_used(desk):
    column = {"name": "host", "type": "enum", "from": "free", "required": True}
    form = desk.form(
        local(
            "free", "['a', 'b', 'c'].filter(h => !$(rows).some(r => r.host == h))", noOutput=True
        ),
        {"name": "rows", "type": "table", "tableFields": [column]},
    )
    form.answer().edit(add_row="rows").answer({"rows/n1/host": "b"}).edit(add_row="rows")
    assert (form.labels("rows/n1/host"), form.labels("rows/n2/host")) == (
        ["b", "a", "c"],
        ["a", "c"],
    )
    assert form.answer({"rows/n2/host": "b"}).broken["rows/n2/host"] == "choice"
    form.answer({"rows/n2/host": form["rows/n2/host"].options.items[1].key})
    assert form.extravars == {"rows": [{"host": "b"}, {"host": "c"}]}
    kept, form.draft = form.now.answers, ""
    assert form.submit(kept).extravars == {"rows": [{"host": "b"}, {"host": "c"}]}
    with pytest.raises(Invalid):
        form.submit({"rows": [{"host": "z"}]})


def test_lists_nest_and_read_their_parents(desk):
    desk.constants(domain="example")
    desk.subform(
        "port",
        {"name": "number", "type": "number"},
        local("url", "'$(__parent__.fqdn):$(number)/$(__parent__.__parent__.site)'"),
    )
    desk.subform(
        "host",
        text("name", model="id.name", required=True),
        local("fqdn", "'$(name).$(__parent__.site).$(__parent__.domain)'", noOutput=True),
        {"name": "ports", "type": "list", "subform": "port"},
    )
    form = desk.form(
        {"name": "hosts", "type": "list", "subform": "host", "sortable": True},
        {"name": "main", "type": "yaml", "subform": "host", "default": {"name": "m"}},
        text("site"),
    )
    form.answer(site="eu", hosts=[{"name": "a", "ports": [{"number": 80}]}, {"name": "b"}])
    expected = {
        "hosts": [
            {"id": {"name": "b"}, "ports": []},
            {"id": {"name": "a"}, "ports": [{"number": 80, "url": "a.us.example:80/us"}]},
        ],
        "main": {"id": {"name": "z"}, "ports": []},
        "site": "us",
    }
    assert (
        form.answer({"site": "us", "main/name": "z"}).edit(move_row_up="hosts/n2").extravars
        == expected
    )
    form.draft = ""
    assert form.submit(None, extravars=expected).extravars == expected
    assert "host" not in desk.forms.site().forms


def test_a_wizard(desk):
    desk.subform(
        "vm", text("name", required=True), {"name": "big", "type": "checkbox", "model": "/big"}
    )
    desk.subform("disk", text("label", default="$(__parent__.vm.name)-data"))
    desk.subform("notes", text("note", required=True))
    pages = [
        {"subform": "vm", "defaultModel": "spec"},
        {"subform": "disk", "defaultModel": "spec.disk", "when": "$(__parent__.vm.big) === true"},
        {"subform": "notes", "optional": True},
    ]
    form = desk.form(wizard=pages).answer({"vm/name": "a"})
    assert ([page.path for page in form.now.pages], form.broken) == (
        ["vm", "notes"],
        {"notes/note": "required"},
    )
    expected = {"spec": {"name": "a", "disk": {"label": "a-data"}}, "big": True}
    assert form.edit(skip_page="notes").answer({"vm/big": True}).extravars == expected
    kept, form.draft = form.now.answers, ""
    assert (
        form.submit(kept).extravars == form.submit(None, extravars=expected).extravars == expected
    )


def test_files_are_ones_own_uploads(desk):
    form = desk.form({"name": "f", "type": "file", "accept": [".csv"], "maxSize": 3})

    def upload(name, content, user=form.user):
        return desk.forms.uploads.store(user, io.BytesIO(content), name)

    assert form.answer(f=upload("a.exe", b"1234")["filename"]).broken == {"f": "maxSize accept"}
    assert form.answer(f=upload("a.csv", b"1", desk.user("other"))).broken == {"f": "upload"}
    record = upload("a.CSV", b"123")
    assert form.answer(f=record | {"path": "/etc/passwd"}).extravars == {"f": record}


def test_too_many_rows_are_refused_by_name(desk):
    form = desk.form(table()).answer(disks=[{"name": "a"}] * 5001)
    assert "FORM_MAX_ROWS" in form["disks"].errors[0].description
