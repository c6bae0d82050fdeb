"""Encryption at rest, derived keys and password hashes."""

import base64
import hmac
import json
import os
import threading
from dataclasses import asdict, dataclass
from functools import cache
from typing import TYPE_CHECKING, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from playforms.errors import PlayformsError

if TYPE_CHECKING:
    from argon2 import PasswordHasher

_FORMAT = "v1."
_NONCE_BYTES = 12
_BCRYPT_BYTES = 72
# Each hash takes 64 MiB, so a burst of sign-ins must not run them all at once.
_hash_slots = threading.BoundedSemaphore(2)


class Undecryptable(PlayformsError):
    def __init__(self) -> None:
        super().__init__("A stored secret was not written with this ENCRYPTION_SECRET")


class Cipher:
    """AES-256-GCM. An empty text stays empty, so that "no secret" needs no key."""

    def __init__(self, secret: str, previous: "Cipher | None" = None) -> None:
        """What `previous` wrote can still be read."""
        self._secret, self._previous = secret.encode(), previous
        self._aes = AESGCM(self.derive("encryption at rest"))

    def derive(self, purpose: str) -> bytes:
        """A 256-bit key that serves one purpose alone."""
        return hmac.digest(self._secret, f"playforms {purpose}".encode(), "sha256")

    def encrypt(self, text: str) -> str:
        if not text:
            return ""
        nonce = os.urandom(_NONCE_BYTES)
        sealed = nonce + self._aes.encrypt(nonce, text.encode(), None)
        return _FORMAT + base64.b64encode(sealed).decode()

    def decrypt(self, stored: str) -> str:
        if not stored:
            return ""
        try:
            sealed = base64.b64decode(stored.removeprefix(_FORMAT))
            return self._aes.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode()
        except (InvalidTag, ValueError):
            if self._previous:
                return self._previous.decrypt(stored)
            raise Undecryptable from None


@dataclass(frozen=True)
class Sealable:
    """Holds secrets, so it is stored encrypted."""

    def seal(self, cipher: Cipher) -> str:
        return cipher.encrypt(json.dumps(asdict(self)))

    @classmethod
    def unseal(cls, cipher: Cipher, sealed: str) -> Self:
        return cls(**json.loads(cipher.decrypt(sealed)))


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher()


def hash_password(password: str) -> str:
    with _hash_slots:
        return _hasher().hash(password)


def is_bcrypt(stored_hash: str) -> bool:
    """An imported account has such a hash until its first sign-in."""
    return stored_hash.startswith(("$2a$", "$2b$", "$2y$"))


def verify_password(stored_hash: str, password: str) -> bool:
    from argon2.exceptions import VerificationError

    if not stored_hash:
        hash_password(password)  # an unknown name takes as long as a wrong password
        return False
    try:
        with _hash_slots:
            if is_bcrypt(stored_hash):
                import bcrypt

                return bcrypt.checkpw(password.encode()[:_BCRYPT_BYTES], stored_hash.encode())
            return _hasher().verify(stored_hash, password)
    except (ValueError, VerificationError):
        return False
