"""The `service-catalog` sample, with stand-ins on loopback for all that it reads."""

import re
import shutil
from contextlib import contextmanager

from tests.harness.tools import shared
from tests.harness.web import Web, certificate

GB = 2**30
ANSWERS = {
    "Create SVMs For Service": {"svm": "hr"},
    "Create New Volume For Service": {
        "volname": "hr_data",
        "volsize": 200,
        "cr": 7,
        "owner": "kim",
    },
    "Resize Existing Service Volume": {"volsizeincsize": 50},
    "Decommission Existing Service Volume": {"areyousure": True, "confirmation": "YES"},
}
_FUNCTIONS = """
function fnIpRangeToList(range, taken = []) {
  const [, start, first, last] = /^(.*\\.)(\\d+)-(\\d+)$/.exec(range);
  return Array.from({length: last - first + 1}, (_, n) => start + (+first + n)).filter(ip => !taken.includes(ip));
}
"""


def _settings(host):
    def copy(cluster, **more):
        network = {"name": "net", "lifcount": 2, "domain": "corp"}
        return {
            "clusters": {cluster: ["svm1"]},
            "newsvm": {"network": network},
            "snapshotpolicy": "daily",
            "efficiency": "auto",
            "cifsaccess": [],
            **more,
        }

    copies = {"prod": copy(host)}
    for name in ("dr1", "b2d1", "dr2", "b2d2"):
        source = {"copy": "prod", "snapmirror_policy": "mirror", "schedule": "hourly"}
        copies[name] = copy(
            "backup",
            source=source,
            sizeratio=1.5,
            volnamesuffix=f"_{name}",
            fixed_relationship_for_prod={f"{host}_svm1": {"cluster": "backup", "svm": "svm1"}},
        )
    return {
        "general": {"aiqum": host},
        "VolumeDefaults": {"aggr_list_multiplier": 4},
        "services": {
            "nas": {
                company: {
                    "test": {"paris": copies if company == "acme" else {"prod": copy("other")}}
                }
                for company in ("acme", "zenith")
            }
        },
        "domains": {"corp": {"dns": ["10.0.0.2"]}},
        "networks": {"net": {"subnetmask": "255.255.255.0", "iprange": "10.0.0.10-40"}},
    }


def _answer(request, host):
    space = {"block_storage": {"size": 9000 * GB, "available": 4000 * GB}}
    record = {
        "key": "k",
        "name": "svm1",
        "comment": 'CR:"7" OWNER:"kim" APPLICATION:"a" USEDFOR:"b" COMMENT:"c"',
    }
    if request.path.endswith("/clusters"):
        record |= {
            "version": {"generation": 9, "major": 14, "minor": 1},
            "storage_capacity": {"total": 9000 * GB, "available": 4000 * GB},
        }
        return {
            "records": [
                record | {"name": n}
                for n in request.query.get("name", f"{host}|backup|other").split("|")
            ]
        }
    if request.path.endswith("/aggregates"):
        record |= {"name": "aggr1", "space": space, "performance_capacity": {"used": 0.25}}
    return {"records": [record]}


def _tables(folder, host):
    """Each has every column that any query names; these rows are enough for the joins."""
    queries = " ".join(file.read_text() for file in folder.glob("*.yaml"))
    tables = {name.lower() for name in re.findall(r"netapp_model_view\.(\w+)", queries)}
    volume = {
        "size": 100 * GB,
        "sizeUsed": GB,
        "state": "ONLINE",
        "isVserverRoot": 0,
        "derivedStyle": "FLEXVOL",
        "volType": "RW",
    }
    rows = {
        "cluster": [{"name": host}, {"name": "backup", "objid": 2}],
        "vserver": [{"name": "svm1", "type": "DATA", "subtype": "DEFAULT"}],
        "volume": [{"name": "vol1", **volume}],
        "node": [{"name": "node1"}],
        "network_port": [
            {"name": port, "linkStatus": "UP", "clusterId": n}
            for port in ("e0a", "e0b")
            for n in (1, 2)
        ],
        "network_port_broadcast_domain": [{"name": "net"}],
        "network_failover_group": [{"name": "net"}],
        "network_lif": [{"address": "10.0.0.10"}],
        "cluster_peer": [{"clusterId": 2, "remoteClusterName": host, "availability": "AVAILABLE"}],
        "snap_mirror": [
            {"destinationClusterId": 2, "mirrorStateRaw": "snapmirrored", "isHealthy": 1}
        ],
    }
    script = "CREATE OR REPLACE DATABASE netapp_model_view; USE netapp_model_view;"
    for table in tables:
        columns = {name.lower() for name in re.findall(rf"\b{table}(?:_src|_dst)?\.(\w+)", queries)}
        columns |= {name.lower() for row in rows.get(table, ()) for name in row}
        declared = (
            f"`{c}` {'bigint' if 'size' in c else 'varchar(99)'} default 1"
            for c in columns | {"objid"}
        )
        script += f"CREATE TABLE {table} ({', '.join(declared)});"
        for row in rows.get(table, ()):
            script += f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(map(repr, row.values()))});"
    return script


@contextmanager
def service_catalog(server, mariadb):
    shutil.copytree(shared("samples/forms/service-catalog"), server.data, dirs_exist_ok=True)
    files = certificate(server.folder)
    with Web(lambda request: _answer(request, web.host), tls=files) as web:
        mariadb.execute(_tables(server.data / "forms", web.host))
        server.write("globals.yaml", _settings(web.host))
        server.write("functions/custom.js", _FUNCTIONS)
        database = {
            "host": mariadb.host,
            "port": mariadb.port,
            "user": mariadb.user,
            "password": mariadb.password,
        }
        logins = [
            {"name": name, "user": "u", "password": "login-marker"}
            for name in ("AIQUM", "ONTAP", "AD")
        ]
        server.seed({"credentials": {"items": [{"name": "AIQUMSQL", **database}, *logins]}})
        server.environment |= {
            "REST_HOST_CAS": f"127.0.0.1={files[0]}",
            "REST_ALLOWED_HOSTS": "127.0.0.1",
        }
        yield web
