"""Evaluating forms."""

import re
from itertools import count, cycle

from benchmarks.measure import Figures, api_ms, fresh_server, ms
from tests.harness.catalog import service_catalog
from tests.harness.forms import computed, local, text
from tests.harness.mariadb import MariaDB
from tests.harness.server import Server

EVALUATE = "/api/v2/form/evaluate"


def changes(server: Server, form: str, field: str, answers: object) -> Figures:
    """`answers` gives another text each time."""
    first = {"formName": form, "rawFormData": {field: next(answers)}}
    draft = server.post("form/evaluate", first)["draft"]

    def through_the_api() -> object:
        return {"formName": form, "draft": draft, "rawFormData": {field: next(answers)}}

    step, known = f"/form/step?form={form.replace(' ', '+')}", []

    def through_the_page() -> object:
        return {"screen": {"draft": draft}, "answers": {field: next(answers)}, "known": known}

    # A browser names the fields that it shows, and is sent those that differ.
    shown = server.api.post(server.url + step, json=through_the_page()).json()["html"]
    known += re.findall(r'data-fingerprint="([^"]+)"', shown)
    yield "API", api_ms(server, EVALUATE, through_the_api)
    yield "page", api_ms(server, step, through_the_page)


def real_form(database: str) -> Figures:
    form, names = "Create SVMs For Service", (f"name{n}" for n in count())
    with (
        MariaDB() as mariadb,
        fresh_server(database) as server,
        service_catalog(server, mariadb),
    ):
        server.start()
        yield (
            "137-field form: open, with its outside calls",
            api_ms(server, EVALUATE, lambda: {"formName": form}, 5),
        )
        for door, figure in changes(server, form, "b2d2_svm", names):
            yield f"137-field form: change one field, {door}", figure
        for door, figure in changes(server, form, "svm", names):
            yield f"137-field form: change one that outside calls read, {door}", figure
        yield (
            "`forms check` of its 14 forms",
            ms(lambda: server.run("forms", "check", server.data), 3),
        )


def made_up_forms(database: str) -> Figures:
    with fresh_server(database) as server:
        for size in (137, 1370):
            # Every tenth field reads the one that changes; half in JavaScript and half in jq.
            fields = [text("changed"), text("other", default="x")]
            for n in range(size - 2):
                source = "other" if n % 10 else "changed"
                in_jq = computed(f"f{n}", f"fn.fnJq({n}, '\"$({source})-\" + tostring')")
                fields.append(
                    in_jq if n % 20 < 10 else local(f"f{n}", f"'$({source})'.toUpperCase() + {n}")
                )
            server.form(f"wide{size}", fields=fields)
        options = "[...Array(10000).keys()].map(n => ({name: 'host-' + n, used: n % 100}))"
        server.form(
            "long",
            fields=[{"name": "host", "type": "enum", "expression": options, "runLocal": True}],
        )
        columns = [text("name", required=True), {"name": "gb", "type": "number"}]
        for size in (100, 1000):
            rows = [{"name": f"disk{n}", "gb": n} for n in range(size)]
            server.form(
                f"rows{size}",
                fields=[{"name": "t", "type": "table", "tableFields": columns, "default": rows}],
            )
        server.start()
        for size in (137, 1370):
            for door, figure in changes(server, f"wide{size}", "changed", map(str, count())):
                yield f"{size:,} made-up fields, a tenth recomputed, {door}", figure
        for door, figure in changes(server, "long", "host", cycle(["host-9999", "host-5"])):
            yield f"10,000 options: choose, {door}", figure
        draft = server.post("form/evaluate", {"formName": "long"})["draft"]
        search = {"formName": "long", "draft": draft, "field": "host", "search": "host-98"}
        yield "10,000 options: search", api_ms(server, "/api/v2/form/options", lambda: search)
        for size in (100, 1000):
            for door, figure in changes(server, f"rows{size}", "t/5/gb", map(str, count())):
                yield f"Table of {size:,} rows: change a cell, {door}", figure


MEASURES = (real_form, made_up_forms)
