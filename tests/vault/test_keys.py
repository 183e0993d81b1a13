import os
import shutil
import zipfile

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import InitError, KeyringLocked

from fvgui.domain.errors import FvguiError
from fvgui.people.people import People
from fvgui.vault.errors import Locked, MissingKey, VaultError
from fvgui.vault.key import Key
from fvgui.vault.manifest import Manifest, write_manifest
from tests.data_sets import named
from tests.fingers import ANA, BEN, contents, enrol, present, two_people


class MemoryKeyring(KeyringBackend):
    def __init__(self):
        self.codes, self.is_locked = {}, False

    def get_password(self, service, username):
        if self.is_locked:
            raise KeyringLocked("locked")
        return self.codes.get(username)

    def set_password(self, service, username, password):
        # As keyring's Windows backend does, it moves what it overwrites to a second name.
        if username in self.codes:
            self.codes[f"{username}@{service}"] = self.codes[username]
        self.codes[username] = password

    def delete_password(self, service, username):
        del self.codes[username]
        self.codes.pop(f"{username}@{service}", None)


@pytest.fixture
def system_keyring():
    before, backend = keyring.get_keyring(), MemoryKeyring()
    keyring.set_keyring(backend)
    yield backend
    keyring.set_keyring(before)


@pytest.fixture
def move_to_another_machine(isolated_user):
    return lambda: shutil.rmtree(isolated_user / "config")


def test_no_name_image_template_or_key_lies_in_the_open(people):
    present(people, "Ana", 1)
    people.register.rename("Ana", "Anastasia")
    record = people.register.record(BEN)
    secrets = [
        b"Anastasia",
        b"left-index",
        b"\x89PNG",
        b"image files",
        people.access.recovery_code().encode(),
    ]
    secrets += [
        record.enrolled_images[0].png[500:532],
        record.summary.reference.current.bits[16, 28:36].tobytes(),
    ]
    for path, content in contents(people.path).items():
        assert not any(secret in content or secret in bytes(path) for secret in secrets)


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_without_a_keyring_the_key_is_in_an_owner_only_file(people, isolated_user):
    [key_file] = isolated_user.rglob("*.key")
    assert key_file.stat().st_mode & 0o077 == 0
    assert people.path.stat().st_mode & 0o077 == 0


def test_with_a_keyring_no_key_file_is_written(system_keyring, tmp_path, engine, isolated_user):
    people = two_people(tmp_path / "vault", engine)
    assert list(system_keyring.codes.values()) == [people.access.recovery_code()]
    assert not list(isolated_user.rglob("*.key"))
    system_keyring.is_locked = True
    with pytest.raises(MissingKey, match="Unlock"):
        People(people.path, engine).listing()


def test_a_service_without_a_keyring_counts_as_none(system_keyring, tmp_path, engine, isolated_user):
    def refuse(*_):
        raise InitError("Failed to create the collection")

    system_keyring.get_password = system_keyring.set_password = refuse
    people = two_people(tmp_path / "vault", engine)
    assert len(list(isolated_user.rglob("*.key"))) == 1
    assert People(people.path, engine).listing().labels == [ANA, BEN]


def test_the_code_of_a_new_vault_is_offered_until_it_is_acknowledged(tmp_path, engine):
    enrol(people := People(tmp_path / "new", engine), ANA, 1)
    assert People(people.path).access.unseen_code() == people.access.recovery_code()
    assert [people.access.acknowledge_code() for _ in range(2)] == [True, False]
    assert people.access.unseen_code() is None


def test_a_missing_key_is_never_replaced_and_the_code_brings_it_back(people, engine, move_to_another_machine):
    code, before = people.access.recovery_code(), contents(people.path)
    move_to_another_machine()
    elsewhere = People(people.path, engine)
    with pytest.raises(MissingKey, match="fvgui recovery --use"):
        enrol(elsewhere, ANA, 3, replace=True)
    with pytest.raises(VaultError, match="not this vault's"):
        elsewhere.access.use_code(Key.generate().code)
    assert contents(people.path) == before
    elsewhere.access.use_code(f" {code.lower().replace('-', ' ').replace('o', '0')}\n")
    assert present(elsewhere, "Ana", 1).accepted


def test_a_lost_manifest_gets_no_new_key_and_the_code_restores_it(people, engine):
    code = people.access.recovery_code()
    (people.path / "vault.h5").unlink()
    with pytest.raises(VaultError, match="not a vault"):
        enrol(people, ANA, 3)
    with pytest.raises(VaultError):
        people.access.use_code(Key.generate().code)
    people.access.use_code(code)
    assert present(People(people.path, engine), "Ben", 2).accepted


def test_the_right_code_is_not_blamed_for_a_wrong_manifest(people):
    code = people.access.recovery_code()
    write_manifest(people.path, Manifest(Key.generate().id))
    with pytest.raises(VaultError, match=r"vault\.h5 is damaged"):
        people.access.use_code(code)


def test_an_open_people_notices_that_another_vault_took_the_place(people, engine):
    shutil.rmtree(people.path)
    enrol(People(people.path, engine), ANA, 3)
    enrol(people, BEN, 4)
    assert People(people.path, engine).listing().labels == [ANA, BEN]


def test_a_backup_moves_everything_to_another_machine(people, engine, tmp_path, move_to_another_machine):
    assert present(people, "Ana", 1).improved
    code, score = people.access.recovery_code(), present(people, "Ana", 1, 4, learn=False).score
    people.copies.backup(tmp_path / "backup.zip")
    move_to_another_machine()
    moved = People(tmp_path / "new" / "vault", engine)
    with pytest.raises(MissingKey):
        moved.copies.restore(tmp_path / "backup.zip")
    assert not moved.access.exists
    moved.copies.restore(tmp_path / "backup.zip", code)
    assert len(moved.logs.attempts()) == 2
    assert present(moved, "Ana", 1, 4, learn=False).score == score


def test_a_restore_fills_a_folder_that_only_looks_empty(people, engine, tmp_path):
    people.copies.backup(tmp_path / "backup.zip")
    moved = People(named(tmp_path / "new", "Thumbs.db", "vault.lock"), engine)
    moved.copies.restore(tmp_path / "backup.zip")
    assert moved.listing().labels == [ANA, BEN]


def test_a_restore_overwrites_nothing_and_a_backup_stays_outside(people, tmp_path):
    people.copies.backup(tmp_path / "backup.zip")
    before = contents(people.path)
    with pytest.raises(VaultError, match="not empty"):
        people.copies.restore(tmp_path / "backup.zip")
    with pytest.raises(FvguiError, match="inside the vault"):
        people.copies.backup(people.path / "vault.h5")
    assert contents(people.path) == before


@pytest.mark.parametrize("fault", ["cut short", "flipped byte", "stray member"])
def test_a_bad_backup_leaves_nothing_behind(people, engine, tmp_path, fault):
    backup = tmp_path / "backup.zip"
    people.copies.backup(backup)
    content = bytearray(backup.read_bytes())
    if fault == "stray member":
        with zipfile.ZipFile(backup, "a") as archive:
            archive.writestr("../outside.txt", "text")
    else:
        content[len(content) // 3] ^= 1
        backup.write_bytes(content[:-100] if fault == "cut short" else content)
    with pytest.raises(VaultError, match=r"backup\.zip is damaged"):
        People(tmp_path / "new", engine).copies.restore(backup)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup.zip", "vault"]


def test_a_keyring_with_an_error_of_its_own_is_named_and_no_key_file_is_written(
    system_keyring, tmp_path, engine, isolated_user
):
    def over_ssh(*_arguments):
        raise RuntimeError(1312, "CredRead", "A specified logon does not exist")

    system_keyring.get_password = system_keyring.set_password = over_ssh
    with pytest.raises(MissingKey, match="logon does not exist"):
        two_people(tmp_path / "vault", engine)
    assert not list(isolated_user.rglob("*.key"))


def test_a_passphrase_leaves_no_key_in_the_keyring(system_keyring, tmp_path, engine):
    two_people(tmp_path / "vault", engine).access.set_passphrase("correct horse")
    assert system_keyring.codes == {}


def test_a_passphrase_on_a_restored_copy_locks_that_copy_alone(people, engine, tmp_path):
    people.copies.backup(tmp_path / "backup.zip")
    (copy := People(tmp_path / "copy", engine)).copies.restore(tmp_path / "backup.zip")
    assert copy.access.set_passphrase("correct horse") not in (None, people.access.recovery_code())
    assert People(people.path, engine).listing().labels == [ANA, BEN]
    with pytest.raises(Locked):
        (again := People(copy.path, engine)).listing()
    again.access.enter("correct horse")
    assert again.listing().labels == [ANA, BEN]


def test_a_replaced_key_does_not_stay_on_the_machine(people, engine, tmp_path, isolated_user):
    people.copies.backup(tmp_path / "backup.zip")
    people.access.replace_code()
    people.access.set_passphrase("correct horse")
    assert not list(isolated_user.rglob("*.key"))
    with pytest.raises(MissingKey):
        People(tmp_path / "copy", engine).copies.restore(tmp_path / "backup.zip")
