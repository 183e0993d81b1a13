"""Keeps keys outside their vaults: in the system's keyring or, where there is none, in a private file."""

from pathlib import Path

import platformdirs

from fvgui.files import file_errors, write_atomically
from fvgui.vault.errors import MissingKey, VaultError
from fvgui.vault.key import Key

SERVICE = "fvgui"


def key_file(key_id: str) -> Path:
    return platformdirs.user_config_path("fvgui", appauthor=False) / "keys" / f"{key_id}.key"


def store_key(key: Key) -> None:
    _keyring_code(key.id, new_code=key.code)
    # Read back, because a disabled keyring takes a key and forgets it.
    if _keyring_code(key.id) != key.code:
        path = key_file(key.id)
        with file_errors("create", path.parent):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, f"{key.code}\n".encode(), private=True)


def find_key(key_id: str) -> Key | None:
    path = key_file(key_id)
    with file_errors("read", path):
        key = _parse(path.read_text("ascii", "replace"), key_id) if path.exists() else None
    return key or _parse(_keyring_code(key_id) or "", key_id)


def _parse(code: str, key_id: str) -> Key | None:
    try:
        key = Key.from_code(code)
    except VaultError:
        return None
    return key if key.id == key_id else None


def _keyring_code(key_id: str, new_code: str | None = None) -> str | None:
    # Imported late: it is slow to load, and a machine with a key file does not need it.
    import keyring
    from keyring.errors import InitError, KeyringError, NoKeyringError

    try:
        if new_code is None:
            return keyring.get_password(SERVICE, key_id)
        keyring.set_password(SERVICE, key_id, new_code)
    except (NoKeyringError, InitError):  # The latter: a service without a keyring, as over SSH.
        return None
    except KeyringError as error:
        raise MissingKey(
            f"The system's keyring refused access ({error}). Unlock it and try again."
        ) from error
    return new_code
