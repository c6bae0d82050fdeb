"""Finds the encryption key, makes sure that it is this database's, and changes it."""

import logging
import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import sqlalchemy as sa
from pydantic import Field, SecretStr

from playforms.crypto import Cipher, Undecryptable
from playforms.db import schema
from playforms.db.database import Database
from playforms.db.tables import facts, get_fact, metadata, set_fact
from playforms.errors import PlayformsError
from playforms.settings import EnvSettings, Settings, secret_text

log = logging.getLogger(__name__)

_PROOF = "key_proof"
_BATCH = 200


class KeySettings(EnvSettings):
    """Changing the key"""

    encryption_secret_previous: SecretStr = Field(
        SecretStr(""), description="The old key. At boot, all is encrypted again with the new one."
    )


def unlock(database: Database, settings: Settings) -> Cipher:
    """Never changes the key: until `rotate` has run, the previous one stays in use."""
    with database.write(lock="key") as connection:
        return unlock_in(connection, database, settings)


def unlock_in(connection: sa.Connection, database: Database, settings: Settings) -> Cipher:
    proof = get_fact(connection, _PROOF)
    secret = _secret(database, settings, may_generate=proof is None)
    previous = _previous()
    if proof is None:
        set_fact(connection, _PROOF, Cipher(secret).encrypt("playforms"))
    if proof is None or _opens(Cipher(secret), proof):
        return Cipher(secret, previous)
    if previous and _opens(previous, proof):
        return previous
    also = ", nor is ENCRYPTION_SECRET_PREVIOUS" if previous else ""
    raise PlayformsError(f"ENCRYPTION_SECRET is not the key of this database{also}")


def fits(proof: str, settings: Settings) -> bool:
    """Whether we have the key of a database with this proof. Writes nothing."""
    secret, file = settings.encryption_secret.get_secret_value(), _key_file(settings)
    if not secret and file.exists():
        secret = secret_text(file.read_bytes())
    return _opens(Cipher(secret, _previous()), proof)


def rotate(database: Database, settings: Settings) -> None:
    """Encrypt again whatever the previous key wrote, all or nothing."""
    if not (previous := _previous()):
        return
    with database.write(lock="key") as connection:
        gaps = schema.find_gaps(connection)
        if facts in gaps.tables or get_fact(connection, _PROOF) is None:
            return
        schema.refuse_newer(get_fact(connection, "format"))
        unlock_in(connection, database, settings)
        current = Cipher(_secret(database, settings, may_generate=False))
        missing = set(gaps.columns)
        count = sum(
            _encrypt_again(connection, column, previous, current)
            for table in metadata.sorted_tables
            if table not in gaps.tables
            for column in table.columns
            if column.info.get("encrypted") and column not in missing
        )
        set_fact(connection, _PROOF, current.encrypt("playforms"))
    log.warning(
        "%d value(s) encrypted again with the new key. ENCRYPTION_SECRET_PREVIOUS can be removed"
        " once no process runs with the old one",
        count,
    )


def _encrypt_again(
    connection: sa.Connection, column: sa.Column[str], old: Cipher, new: Cipher
) -> int:
    key, count = list(column.table.primary_key), 0
    batch = first = sa.select(column, *key).where(column != "").order_by(*key).limit(_BATCH)
    this_row = [part == sa.bindparam(f"key_{n}") for n, part in enumerate(key)]
    update = column.table.update().where(*this_row).values({column: sa.bindparam("sealed")})
    while rows := connection.execute(batch.with_for_update()).all():
        changed = []
        for stored, *row_key in rows:
            with suppress(Undecryptable):  # the new key's already
                where = {f"key_{n}": value for n, value in enumerate(row_key)}
                changed.append({"sealed": new.encrypt(old.decrypt(stored)), **where})
        if changed:
            connection.execute(update, changed)
        count += len(changed)
        batch = first.where(sa.tuple_(*key) > tuple(rows[-1][1:]))
    return count


def _opens(cipher: Cipher, proof: str) -> bool:
    with suppress(Undecryptable):
        return bool(cipher.decrypt(proof))
    return False


def _previous() -> Cipher | None:
    secret = KeySettings.load().encryption_secret_previous.get_secret_value()
    return Cipher(secret) if secret else None


def _key_file(settings: Settings) -> Path:
    return settings.keys_dir / "encryption_secret"


def _secret(database: Database, settings: Settings, *, may_generate: bool) -> str:
    if settings.encryption_secret:
        return settings.encryption_secret.get_secret_value()
    if not database.is_sqlite:
        raise PlayformsError("ENCRYPTION_SECRET is required with PostgreSQL")
    if not may_generate and not (file := _key_file(settings)).exists():
        raise PlayformsError(f"ENCRYPTION_SECRET is not set, and {file} does not exist")
    return generated_secret(_key_file(settings))


def generated_secret(file: Path) -> str:
    """The secret in `file`, which is made at first use and readable by its owner alone."""
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            draft.write(secrets.token_urlsafe(24) + "\n")
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(file)
    return secret_text(file.read_bytes())
