from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from playforms.forms.placeholders.values import ExpressionError
from playforms.forms.sandbox import pool as sandbox
from tests.harness.tools import wait_for


@pytest.fixture
def pool():
    yield (made := sandbox.Pool(sandbox.SandboxSettings(expression_cpu_seconds=60)))
    made.trim(0)


def jq(pool, user, program):
    options = {"program": program, "definitions": "", "time_zone": "UTC"}
    return pool.run(pool.budget(user), "jq", "[[], 20]", **options)


def children():
    return set(psutil.Process().children())


def test_a_crowd_of_quick_expressions_starts_one_child(pool, monkeypatch):
    monkeypatch.setattr(sandbox, "_GROW_AFTER_SECONDS", 3)
    before = children()
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda n: jq(pool, f"user{n}", f". + {n}"), range(40)))
    assert found == [[20 + n] for n in range(40)]
    assert len(children() - before) == 1


def test_an_endless_expression_holds_up_nobody_else(pool):
    before = children()
    with ThreadPoolExecutor(1) as threads:
        endless = threads.submit(jq, pool, "kim", "until(false; .)")
        (child,) = wait_for(lambda: children() - before)
        try:
            assert jq(pool, "lee", ". + 1") == [21]
            assert not endless.done()
        finally:
            child.kill()
        assert isinstance(endless.exception(), ExpressionError)
