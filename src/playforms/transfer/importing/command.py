"""The import as a whole: everything is checked first, and then written in one transaction."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from pydantic import SecretStr

from playforms.db import keys, schema
from playforms.db.database import Database, has_database
from playforms.errors import Conflict
from playforms.forms.authoring.folder import read_files
from playforms.forms.settings import FormSettings
from playforms.forms.site import Site
from playforms.jobs.tables import jobs
from playforms.resources import audit
from playforms.resources.store import LOCK, Store
from playforms.settings import Settings
from playforms.transfer import rows
from playforms.transfer.importing import records
from playforms.transfer.importing.jobs import TABLES, JobCopier
from playforms.transfer.importing.report import Report
from playforms.transfer.importing.source import Source, opened
from playforms.transfer.occupancy import own_data
from playforms.transfer.settings import ImportSettings

# Sessions and bookkeeping, which nobody would miss.
_PASSED_OVER = ("staging", "tokens", "user_groups")


class _DryRun(Exception):
    """Rolls the transaction back."""


def run(
    settings: Settings, url: sa.URL, password: str, *, is_dry_run: bool, progress: rows.Progress
) -> str:
    report, own = Report(), FormSettings.load()
    secret = ImportSettings.load().ansibleforms_encryption_secret.get_secret_value()
    with ExitStack() as stack:
        source = stack.enter_context(opened(url, password))
        found, site = records.read(source, secret, report), _site(settings, own)
        _report_other_tables(source, report)
        if is_dry_run and not has_database(settings):
            scratch = {"data_dir": Path(stack.enter_context(TemporaryDirectory()))}
            settings = settings.model_copy(update=scratch | {"database_url": SecretStr("")})
        database = stack.enter_context(closing(Database(settings)))
        with suppress(_DryRun), database.write(lock=LOCK, announce=True) as connection:
            if held := own_data(connection):
                raise Conflict(
                    f"This database holds data of its own ({', '.join(held)})",
                    "import into an empty one",
                )
            schema.fill_gaps(connection, may_create=True)
            rows.keep_writers_out(connection, [jobs])
            store = Store(database, keys.unlock_in(connection, database, settings))
            records.write(connection, store, found, report)
            JobCopier(source, store.cipher, site, own.mask, report).copy(connection, progress)
            if is_dry_run:
                raise _DryRun
            rows.continue_ids_after(connection, jobs)
            audit.record(connection, audit.SYSTEM, "instance.import", url.host or "", report.counts)
    return report.text(is_dry_run=is_dry_run)


def _site(settings: Settings, own: FormSettings) -> Site:
    """The forms that are here already, which tell what was a password."""
    data = settings.data_dir
    configs = list(own.config_files(data).values())
    clones = sorted((settings.repo_path or data / "repositories").glob("[!.]*"))
    folders = [each / "forms" if (each / "forms").is_dir() else each for each in clones]
    return read_files(configs, [own.forms_folder(data), *folders], settings.yaml_limits)


def _report_other_tables(source: Source, report: Report) -> None:
    for table in sorted(source.columns.keys() - {*records.TABLES, *TABLES, *_PASSED_OVER}):
        if count := source.count(table):
            report.left_behind.append(f"{count:,} row(s) of the table {table}")
