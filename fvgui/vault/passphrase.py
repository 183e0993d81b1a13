"""Keeps a vault's key inside the vault, under a passphrase, in place of a key that the machine stores."""

import secrets
import unicodedata
from pathlib import Path

from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from fvgui.files import file_errors
from fvgui.vault.errors import Locked, Unreadable, VaultError
from fvgui.vault.key import SECRET_BYTES, Key

SHORTEST, LONGEST = 8, 1000
_SALT_BYTES = 16


def passphrase_file(folder: Path, key_id: str) -> Path:
    """The file with the wrapped key. Its name has the key's id, so a new key's file can lie beside it."""
    return folder / f"passphrase-{key_id}"


def wrapped(key: Key, passphrase: str) -> bytes:
    """Encrypts a key under a passphrase."""
    if not SHORTEST <= len(passphrase) <= LONGEST:
        raise VaultError(f"A passphrase needs {SHORTEST} to {LONGEST:,} characters. Several words are best.")
    salt = secrets.token_bytes(_SALT_BYTES)
    return salt + _hashed(passphrase, salt).seal(key.code.encode(), "passphrase")


def unwrapped(path: Path, passphrase: str | None) -> Key:
    """Reads the key in a passphrase file, or raises `Locked`."""
    if passphrase is None:
        raise Locked(f"The vault in {path.parent} needs its passphrase.")
    with file_errors("read", path):
        key = key_in(path.read_bytes(), passphrase)
    if key is None:
        raise Locked("That is not this vault's passphrase. If it is lost, use the recovery code.")
    return key


def key_in(content: bytes, passphrase: str) -> Key | None:
    """The key in what `wrapped` gave, or None if the passphrase is another."""
    salt, sealed = content[:_SALT_BYTES].ljust(_SALT_BYTES), content[_SALT_BYTES:]
    try:
        return Key.from_code(_hashed(passphrase, salt).unseal(sealed, "passphrase").decode())
    except Unreadable:
        return None


def _hashed(passphrase: str, salt: bytes) -> Key:
    """Derives a key from a passphrase with Argon2id, set to RFC 9106's second choice, which takes 64 MiB."""
    text = unicodedata.normalize("NFKC", passphrase).encode(errors="backslashreplace")
    return Key(
        Argon2id(salt=salt, length=SECRET_BYTES, iterations=3, lanes=4, memory_cost=64 * 1024).derive(text)
    )
