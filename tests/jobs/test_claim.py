from types import SimpleNamespace

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.jobs.ledger import Ledger
from playforms.jobs.runners import claim as claims
from playforms.settings import Settings


def test_a_database_that_is_down_is_asked_about_aborts_no_more_often(tmp_path, monkeypatch):
    clock, attempts = SimpleNamespace(monotonic=lambda: 0), []
    monkeypatch.setattr(claims, "time", clock)
    database = Database(Settings(data_dir=tmp_path / "data"))
    (tmp_path / "data").rename(tmp_path / "out of reach")
    sa.event.listen(database.engine, "handle_error", attempts.append)
    job = SimpleNamespace(id=1, claim="ours", read_output=0, read_events=0, aborted_by=None)
    claim = claims.Claim(Ledger(database), job)
    clock.monotonic = lambda: 60
    assert [claim.aborted_by() for _ in range(10)] == [None] * 10
    assert len(attempts) == 1
