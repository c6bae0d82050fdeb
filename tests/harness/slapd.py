import subprocess
from base64 import b64encode
from contextlib import contextmanager
from types import SimpleNamespace

from tests.harness.server import write_file
from tests.harness.tools import free_port, is_listening, program, wait_for
from tests.harness.web import certificate

BASE = "dc=example,dc=org"


def _ldif(entries):
    def lines(dn, attributes):
        pairs = [
            ("dn", dn),
            *(
                (k, v)
                for k, each in attributes.items()
                for v in ([each] if isinstance(each, str) else each)
            ),
        ]
        return "".join(f"{key}:: {b64encode(value.encode()).decode()}\n" for key, value in pairs)

    return "\n".join(lines(*entry) for entry in entries.items())


@contextmanager
def slapd(folder, entries):
    """OpenLDAP on loopback, with and without TLS. `entries` has the attributes of each DN."""
    cert, key = certificate(folder)
    (folder / "db").mkdir()
    schemas = "".join(
        f"include /etc/ldap/schema/{name}.schema\n" for name in ("core", "cosine", "inetorgperson")
    )
    config = write_file(
        folder / "slapd.conf",
        f"{schemas}modulepath /usr/lib/ldap\nmoduleload back_mdb\nTLSCertificateFile {cert}\nTLSCertificateKeyFile {key}\n"
        f'allow bind_anon_dn\ndatabase mdb\nsuffix "{BASE}"\nrootdn "cn=root,{BASE}"\nrootpw root-marker\ndirectory {folder}/db\ndbnosync\n',
    )
    top = {BASE: {"objectClass": ["dcObject", "organization"], "o": "Example", "dc": "example"}}
    subprocess.run(
        [program("slapadd"), "-f", config], input=_ldif(top | entries), text=True, check=True
    )
    port, tls_port = free_port(), free_port()
    addresses = f"ldap://127.0.0.1:{port} ldaps://127.0.0.1:{tls_port}"
    process = subprocess.Popen([program("slapd"), "-d", "0", "-f", config, "-h", addresses])

    def delete(dn):
        login = [
            "-x",
            "-H",
            f"ldap://127.0.0.1:{port}",
            "-D",
            f"cn=root,{BASE}",
            "-w",
            "root-marker",
        ]
        subprocess.run([program("ldapdelete"), *login, dn], check=True)

    try:
        wait_for(lambda: is_listening(port) and is_listening(tls_port))
        yield SimpleNamespace(port=port, tls_port=tls_port, ca=cert.read_text(), delete=delete)
    finally:
        process.kill()
        process.wait()
