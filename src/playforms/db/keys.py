"""Finds the encryption key, and makes sure that it is this database's."""

import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from playforms.crypto import Cipher, Undecryptable
from playforms.db.database import Database
from playforms.db.tables import get_fact, set_fact
from playforms.errors import PlayformsError
from playforms.settings import Settings, secret_text


def unlock(database: Database, settings: Settings) -> Cipher:
    with database.write(lock="key") as connection:
        proof = get_fact(connection, "key_proof")
        cipher = Cipher(_secret(database, settings, is_first_use=proof is None))
        if proof is None:
            set_fact(connection, "key_proof", cipher.encrypt("playforms"))
            return cipher
    try:
        cipher.decrypt(proof)
    except Undecryptable:
        raise PlayformsError("ENCRYPTION_SECRET is not the key of this database") from None
    return cipher


def _secret(database: Database, settings: Settings, *, is_first_use: bool) -> str:
    if settings.encryption_secret:
        return settings.encryption_secret.get_secret_value()
    if not database.is_sqlite:
        raise PlayformsError("ENCRYPTION_SECRET is required with PostgreSQL")
    file = settings.keys_dir / "encryption_secret"
    if not is_first_use and not file.exists():
        raise PlayformsError(f"ENCRYPTION_SECRET is not set, and {file} does not exist")
    return generated_secret(file)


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
