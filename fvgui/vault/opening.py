"""Creates a vault, opens it, or lets it in on a new machine. A key is never made for existing data."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from fvgui.files import MANIFEST, file_errors, is_vacant, sync_folder
from fvgui.vault.changes import locked
from fvgui.vault.errors import MissingKey, Unreadable, VaultError
from fvgui.vault.finger_files import FINGERS
from fvgui.vault.key import Key
from fvgui.vault.key_store import find_key, key_file, note_use, store_key
from fvgui.vault.manifest import FORMAT, Manifest, read_manifest, write_manifest
from fvgui.vault.passphrase import passphrase_file, unwrapped
from fvgui.vault.person_files import PEOPLE
from fvgui.vault.sealed_file import read_all


def key_of(folder: Path, key_id: str, passphrase: str | None) -> Key:
    """Finds a vault's key, by its passphrase if it has one, and otherwise on this machine."""
    if (path := passphrase_file(folder, key_id)).exists():
        return unwrapped(path, passphrase)
    key = find_key(key_id)
    if key is None:
        raise MissingKey(
            f"The key of the vault in {folder} is not on this machine: neither in the keyring nor in "
            f"{key_file(key_id)}. Run `fvgui recovery --use` and give the vault's recovery code. "
            "Nothing was changed."
        )
    note_use(key_id, folder)
    return key


def create_if_vacant(folder: Path, lock: FileLock) -> None:
    """Makes a new vault with a new key, unless the folder holds something."""
    if not is_vacant(folder):
        return
    with file_errors("create", folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        sync_folder(folder.parent)
    with locked(lock, folder):
        if not is_vacant(folder):
            return
        key = Key.generate()
        if key_file(key.id).resolve().is_relative_to(folder.resolve()):
            raise VaultError(
                f"{folder} cannot be a vault, because keys are kept there. Choose another folder."
            )
        store_key(key, folder, is_new=True)
        write_manifest(folder, Manifest(key.id))


def unlock(folder: Path, code: str) -> Key:
    """Checks a recovery code, and stores its key on this machine. It also writes a lost manifest again."""
    key = Key.from_code(code)
    if not (folder / MANIFEST).exists() and _opens_a_record(folder, key):
        write_manifest(folder, Manifest(key.id, FORMAT if (folder / PEOPLE).exists() else 1))
    key_id = read_manifest(folder).key_id
    if key.id != key_id and _opens_a_record(folder, key):
        raise VaultError(
            f"The code opens this vault's records, but {folder / MANIFEST} is damaged or is another vault's. "
            "Move that file away and give the code again."
        )
    check_key(key, key_id)
    store_key(key, folder)
    return key


def check_key(key: Key, key_id: str) -> None:
    """Raises `VaultError` unless the key has this id."""
    if key.id != key_id:
        raise VaultError("That is not this vault's recovery code. Check it for a typing mistake.")


def _opens_a_record(folder: Path, key: Key) -> bool:
    for path in (folder / FINGERS).glob("*.h5"):
        with suppress(Unreadable, OSError):
            return bool(read_all(key, path))
    return False
