"""Import, backup and restore."""

from benchmarks.measure import Figures, fresh_server, seconds
from tests.harness.ansibleforms import load_sample, run_import
from tests.harness.mariadb import MariaDB


def transfer(database: str) -> Figures:
    for count in (10_000, 100_000):
        with MariaDB() as mariadb, fresh_server(database) as server:
            name = load_sample(mariadb)
            columns = "form, target, status, start, end, user, user_type, job_type, extravars"
            ids = f"seq_101_to_{count + 90}"
            mariadb.execute(
                f"INSERT INTO jobs (id, {columns})"
                f" SELECT seq, {columns} FROM jobs, {ids} WHERE id = 47;"
                "INSERT INTO job_output (job_id, `order`, output, output_type)"
                f" SELECT seq, `order`, output, output_type FROM job_output, {ids}"
                " WHERE job_id = 47 ORDER BY seq",
                name,
            )
            file = server.folder / "backup.zip"
            for work, run in {
                "import": lambda n=name, s=server, m=mariadb: run_import(s, m, n),
                "backup": lambda s=server, f=file: s.run("backup", f),
                "restore, after a backup of its own": lambda s=server, f=file: s.run(
                    "restore", f, "--replace"
                ),
            }.items():
                yield (
                    f"{count:,} jobs: {work}",
                    f"{seconds(lambda r=run: r().check_returncode()):.1f} s",
                )
            assert server.sql("SELECT count(*) FROM jobs") == [(count,)]


MEASURES = (transfer,)
