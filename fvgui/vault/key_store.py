"""Keeps keys outside their vaults: in the system's keyring or, where there is none, in a private file.

A restored or copied vault has its original's key. So beside each key is a list of the vaults that rely on it.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from fvgui.files import FileError, file_errors, owner_only, sync, sync_folder, write_atomically
from fvgui.vault.errors import MissingKey, VaultError
from fvgui.vault.key import Key
from fvgui.vault.manifest import read_manifest
from fvgui.vault.passphrase import passphrase_file

SERVICE = "fvgui"


def default_vault_path() -> Path:
    return platformdirs.user_data_path("fvgui", appauthor=False) / "vault"


def key_file(key_id: str) -> Path:
    """Where a key is kept on a machine with no keyring."""
    return platformdirs.user_config_path("fvgui", appauthor=False) / "keys" / f"{key_id}.key"


def unseen_mark(key_id: str) -> Path:
    """An empty file that exists until the key's recovery code has been shown."""
    return key_file(key_id).with_suffix(".unseen")


def store_key(key: Key, vault: Path, *, is_new: bool = False) -> None:
    """Keeps a key on this machine, for a vault. `is_new` marks its recovery code as not yet shown."""
    import keyring  # Imported late: it is slow to load, and a machine with a key file does not need it.

    path = key_file(key.id)
    with file_errors("create", path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_new:
            unseen_mark(key.id).touch(0o600)
    note_use(key.id, vault)
    # A key that 0.3.0 let roam is not written anew: that would take it from the user's other computers,
    # and lose it where Windows deletes the local profile at logoff.
    if find_key(key.id):
        return
    with _keyring_errors():
        _forbid_roaming()
        keyring.set_password(SERVICE, key.id, key.code)
    # Read back, because a disabled keyring takes a key and forgets it.
    if not find_key(key.id):
        # In place, since a kill would leave a temporary copy of the key behind. A torn file counts as none.
        with file_errors("write", path), open(path, "w", opener=owner_only) as file:
            file.write(f"{key.code}\n")
            file.flush()
            sync(file.fileno())
            sync_folder(path.parent)


def find_key(key_id: str) -> Key | None:
    """Looks for a key in its file, and then in the keyring."""
    path = key_file(key_id)
    with file_errors("read", path):
        key = _parse(path.read_text("ascii", "replace"), key_id) if path.exists() else None
    return key or _parse(_keyring_code(key_id) or "", key_id)


def note_use(key_id: str, vault: Path) -> None:
    """Remembers that this vault relies on the stored key."""
    vaults = vaults_of(key_id)
    if (folder := vault.resolve()) not in vaults:
        with suppress(FileError):
            listed = json.dumps([*map(str, vaults), str(folder)])
            write_atomically(key_file(key_id).with_suffix(".vaults"), listed.encode(), private=True)


def is_needed_elsewhere(key_id: str, vault: Path) -> bool:
    """Whether another vault on this machine opens only with this stored key."""
    for folder in {*vaults_of(key_id), default_vault_path().resolve()} - {vault.resolve()}:
        try:
            if read_manifest(folder).key_id == key_id and not passphrase_file(folder, key_id).exists():
                return True
        except (VaultError, FileError):
            # Where the folder around it is gone too, its drive may only be unplugged.
            if folder in vaults_of(key_id) and not folder.parent.exists():
                return True
    return False


def note_replacement(old_id: str, new_id: str) -> None:
    """Notes which key a new one replaces, so that the old one is removed even after a crash."""
    path = key_file(new_id).with_suffix(".replaces")
    with file_errors("create", path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, old_id.encode(), private=True)


def release_replaced_key(key_id: str, vault: Path) -> None:
    """Removes the key that this one replaced, if that is still due."""
    path = key_file(key_id).with_suffix(".replaces")
    with file_errors("read", path):
        if path.exists():
            release_key(path.read_text("ascii"), vault)
            path.unlink()


def release_key(key_id: str, vault: Path) -> None:
    """Removes the key from this machine, and the one before it, unless another vault needs them."""
    import keyring

    release_replaced_key(key_id, vault)
    if not is_needed_elsewhere(key_id, vault):
        with file_errors("remove", key_file(key_id)):
            for suffix in (".key", ".vaults"):
                key_file(key_id).with_suffix(suffix).unlink(missing_ok=True)
        if _keyring_code(key_id) is not None:
            with _keyring_errors():
                keyring.delete_password(SERVICE, key_id)


def vaults_of(key_id: str) -> list[Path]:
    """The vaults on this machine that have relied on this stored key."""
    with suppress(OSError, ValueError):
        return list(map(Path, json.loads(key_file(key_id).with_suffix(".vaults").read_bytes())))
    return []


def _parse(code: str, key_id: str) -> Key | None:
    try:
        key = Key.from_code(code)
    except VaultError:
        return None
    return key if key.id == key_id else None


def _forbid_roaming() -> None:
    """By default, Windows copies a credential to every computer that the user's profile roams to."""
    import keyring

    chosen = keyring.get_keyring()
    for backend in getattr(chosen, "backends", [chosen]):  # Several installed backends form a chain.
        if hasattr(backend, "persist"):
            backend.persist = "local machine"


def _keyring_code(key_id: str) -> str | None:
    import keyring

    with _keyring_errors():
        return keyring.get_password(SERVICE, key_id)
    return None


@contextmanager
def _keyring_errors() -> Iterator[None]:
    """Ignores a missing keyring, and raises any other failure, which must not send the key to a file."""
    from keyring.errors import InitError, KeyringError, NoKeyringError

    try:
        yield
    except (NoKeyringError, InitError):  # The latter: a service without a keyring, as over SSH.
        pass
    except KeyringError as error:
        raise MissingKey(
            f"The system's keyring refused access ({error}). Unlock it and try again."
        ) from error
    except Exception as error:  # A backend's own, as Windows raises where a login has no credential store.
        raise MissingKey(
            f"The system's keyring failed ({error!r}). Try again in a desktop login. To keep keys in a file "
            "instead, set PYTHON_KEYRING_BACKEND to keyring.backends.null.Keyring."
        ) from error
