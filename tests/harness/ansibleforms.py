"""The sample database of AnsibleForms."""

from tests.harness.tools import shared

KEY = {"ANSIBLEFORMS_ENCRYPTION_SECRET": "sample-encryption-secret"}


def load_sample(mariadb):
    name = mariadb.create_database()
    dump = (
        shared("samples/import/ansibleforms-6.1.5.sql")
        .read_text()
        .replace("`AnsibleForms`", f"`{name}`")
    )
    # Its hosts are all one loopback port, which must not be that of some other program.
    dump = dump.replace("18599", "1")
    mariadb.execute("\n".join(line for line in dump.splitlines() if "sandbox mode" not in line))
    return name


def run_import(server, mariadb, name, *options, **environment):
    url = f"mysql://{mariadb.user}@{mariadb.host}:{mariadb.port}/{name}"
    return server.run(
        "import", url, *options, **{"MYSQL_PWD": mariadb.password} | KEY | environment
    )
