"""keyring's own Windows backend, over a stand-in for the Credential Manager's calls."""

from types import SimpleNamespace

import keyring
import pytest
from keyring.backends import Windows, chainer

from fvgui.vault.key import Key
from fvgui.vault.key_store import SERVICE, find_key, store_key

LOCAL_MACHINE, ENTERPRISE = 2, 3
"""From wincred.h. A credential of the second kind roams."""


class NotFoundError(Exception):
    winerror, funcname = 1168, "CredRead"


@pytest.fixture
def credentials(monkeypatch):
    stored = {}

    def read(Type, TargetName):
        if TargetName not in stored:
            raise NotFoundError
        credential = stored[TargetName]
        return {**credential, "CredentialBlob": credential["CredentialBlob"].encode("utf-16")}

    win32cred = SimpleNamespace(
        CRED_TYPE_GENERIC=1,
        CRED_PERSIST_LOCAL_MACHINE=LOCAL_MACHINE,
        CRED_PERSIST_ENTERPRISE=ENTERPRISE,
        CredRead=read,
        CredWrite=lambda credential, _flags: stored.update({credential["TargetName"]: credential}),
    )
    monkeypatch.setattr(Windows, "win32cred", win32cred, raising=False)
    monkeypatch.setattr(Windows, "pywintypes", SimpleNamespace(error=NotFoundError), raising=False)
    return stored


@pytest.mark.parametrize("is_chained", [False, True])
def test_a_key_does_not_roam_with_the_profile(credentials, monkeypatch, tmp_path, is_chained):
    backend = Windows.WinVaultKeyring()
    if is_chained:
        backend = type("Chain", (chainer.ChainerBackend,), {"backends": [backend], "viable": False})()
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend)
    keys = [Key.generate(), Key.generate()]
    for key in keys:
        store_key(key, tmp_path / key.id)
    assert [find_key(key.id).code for key in keys] == [key.code for key in keys]
    assert [each["Persist"] for each in credentials.values()] == [LOCAL_MACHINE] * 2


def test_a_key_that_roams_already_is_left_for_the_computers_that_rely_on_it(
    credentials, monkeypatch, tmp_path
):
    monkeypatch.setattr(keyring.core, "_keyring_backend", Windows.WinVaultKeyring())
    key = Key.generate()
    keyring.set_password(SERVICE, key.id, key.code)  # As 0.3.0 did.
    store_key(key, tmp_path / "vault")
    assert [each["Persist"] for each in credentials.values()] == [ENTERPRISE]
