"""Keeps keys outside their vaults: in the system's keyring or, where there is none, in a private file."""

from pathlib import Path

import platformdirs

from fvgui.files import file_errors, owner_only, sync, sync_folder
from fvgui.vault.errors import MissingKey, VaultError
from fvgui.vault.key import Key

SERVICE = "fvgui"


def key_file(key_id: str) -> Path:
    return platformdirs.user_config_path("fvgui", appauthor=False) / "keys" / f"{key_id}.key"


def unseen_mark(key_id: str) -> Path:
    """An empty file that exists until the key's recovery code has been shown."""
    return key_file(key_id).with_suffix(".unseen")


def store_key(key: Key, *, is_new: bool = False) -> None:
    path = key_file(key.id)
    with file_errors("create", path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_new:
            unseen_mark(key.id).touch(0o600)
    _keyring_code(key.id, new_code=key.code)
    # Read back, because a disabled keyring takes a key and forgets it.
    if _keyring_code(key.id) != key.code and not find_key(key.id):
        # In place, since a kill would leave a temporary copy of the key behind. A torn file counts as none.
        with file_errors("write", path), open(path, "w", opener=owner_only) as file:
            file.write(f"{key.code}\n")
            file.flush()
            sync(file.fileno())
            sync_folder(path.parent)


def forget_key(key_id: str) -> None:
    with file_errors("remove", key_file(key_id)):
        key_file(key_id).unlink(missing_ok=True)
    if _keyring_code(key_id):
        _keyring_code(key_id, new_code="This vault has a passphrase.")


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
    except Exception:  # A backend's own error, as Windows raises where a login has no credential store.
        return None
    return new_code
