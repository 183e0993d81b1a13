"""The ZIP files are backups of vaults of synthetic fingers. They stand for users' vaults: never rewrite them.

The two named 0.1.0 were made by the commands of commit 25478f3. One was calibrated, and one was fine-tuned.
"""

import base64
import hashlib
import json
import struct
from pathlib import Path

import h5py
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from fvgui.domain.calibration import Calibration
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.vault.codec import from_png
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.sealed_file import read_all, seal_file
from tests.fingers import ANA, BEN, file_of, present

CODE = "FORM-ATON-ESYN-THET-ICFI-NGER-SONL-YAAA"
ZOE = Label("Zoë O'Neil", Finger.LEFT_INDEX)
LI = Label("李雷", Finger.RIGHT_RING)


@pytest.fixture
def old(tmp_path, engine):
    people = People(tmp_path / "old", engine)
    people.copies.restore(Path(__file__).with_name("format-1.zip"), CODE)
    return people


def test_a_vault_of_format_1_opens(old):
    listing = old.listing()
    assert [(summary.label, summary.samples, summary.improvements) for summary in listing.cards] == [
        (ZOE, 2, 1),
        (LI, 1, 0),
    ]
    assert [change.kind for change in old.register.record(ZOE).history] == ["enrolled", "learned"]
    assert [(attempt.person, attempt.decision) for attempt in old.logs.attempts()] == [(ZOE.person, "accept")]


def test_its_fingers_verify_with_the_present_model(old):
    probe = old.extract(from_png(old.register.record(ZOE).learned_images[0].png))
    old.upkeep.undo(ZOE)
    assert old.decide(probe, Claim("ZOË O'NEIL")).accepted
    assert not old.decide(probe, Claim(LI.person)).accepted


@pytest.mark.parametrize(
    ("name", "code", "own_model", "least_threshold"),
    [
        ("calibrated", "BA5Y-HRYA-UANC-PFUN-IJND-FRLH-KXVI-37BS", None, 0),
        ("tuned", "GFZ6-NQOD-QB7Y-F2Z7-EPAN-IYSK-NAOG-SIHF", "own.onnx", 0.309),
    ],
)
def test_a_vault_of_the_first_release_verifies(tmp_path, engine, name, code, own_model, least_threshold):
    vault = People(tmp_path / name, engine)
    vault.copies.restore(Path(__file__).with_name(f"0.1.0-{name}.zip"), code)
    assert [(summary.label, summary.samples, summary.improvements) for summary in vault.listing().cards] == [
        (ANA, 2, 1),
        (BEN, 1, 0),
    ]
    assert (vault.tuning.model() and vault.tuning.model().name) == own_model
    owner, stranger, found = (present(vault, *which) for which in (("Ana", 1), ("Ana", 2), (None, 2)))
    assert (owner.decision, stranger.decision, found.label) == ("accept", "reject", BEN)
    # The calibrated vault had lowered its threshold to 0.208, for an engine that tried one direction.
    assert owner.threshold >= max(least_threshold, engine.calibration.threshold)
    assert any("calibrate" in warning for warning in owner.warnings) == (name == "calibrated")
    assert [change.kind for change in vault.register.record(ANA).history][:3] == [
        "enrolled",
        "learned",
        "rebuilt",
    ]


def test_a_model_of_an_earlier_release_is_not_run(tmp_path, engine):
    vault = People(tmp_path / "tuned", engine)
    code = "GFZ6-NQOD-QB7Y-F2Z7-EPAN-IYSK-NAOG-SIHF"
    vault.copies.restore(Path(__file__).with_name("0.1.0-tuned.zip"), code)
    assert vault.engine.model_hash == engine.model_hash
    assert any("fvgui model --reset" in warning for warning in present(vault, "Ana", 1).warnings)

    [stored] = vault.path.rglob("*.onnx")
    with pytest.raises(FvguiError, match="earlier release"):
        vault.upkeep.switch_model(stored)
    vault.upkeep.switch_model(None)
    assert present(vault, "Ana", 1).warnings == ()


def test_settings_of_format_1_are_read_and_written_by_these_very_names(old):
    numbers = {"threshold": 0.6, "false_match_rate": 1e-4, "decade": 0.05, "supported_rate": 1e-5}
    calibration = numbers | {"vote_threshold": 0.3, "patch_thresholds": [[0.4, 0.5]]}
    time = "2026-01-02T03:04:05+00:00"
    stored = {
        "model": {"name": "own.onnx", "digest": "ab" * 32, "calibration": calibration},
        "calibrations": [{"fingerprint": "1-ab", "calibration": calibration, "note": "lab", "time": time}],
    }
    vault, path = DiskStore(old.path).files, old.path / "settings.h5"
    path.write_bytes(seal_file(vault.key, path.name, {"settings": json.dumps(stored).encode()}).data)
    settings = vault.settings.read()
    assert settings.model.calibration == Calibration(0.6, 1e-4, 0.05, 1e-5, 0.3, ((0.4, 0.5),))
    assert settings.calibration_for("1-ab").note == "lab"
    vault.settings.save(settings, DiskStore(old.path).entry("calibrated"))
    assert json.loads(read_all(vault.key, path)["settings"]) == stored


def test_a_record_can_be_read_from_the_documentation_alone(people):
    secret = base64.b32decode(people.access.recovery_code().replace("-", ""))
    cipher = AESGCM(HKDF(SHA256(), 32, None, b"fvgui vault encryption").derive(secret))
    path = file_of(people, ANA)
    content = path.read_bytes()
    header = cipher.decrypt(content[8:20], content[20:512], path.name.encode())
    size, *_, digest = struct.unpack_from("<QQQQ32s", header)
    assert (content[:8], size, digest) == (
        b"fvgui\0\1\0",
        len(content),
        hashlib.sha256(content[512:]).digest(),
    )
    with h5py.File(path) as file:
        sealed = file["card"][()].tobytes()
    summary = cipher.decrypt(sealed[:12], sealed[12:], f"{path.name}/card".encode())
    place = "people/" + json.loads(summary.partition(b"\n")[0])["person_id"]
    sealed = (people.path / place).read_bytes()
    assert json.loads(cipher.decrypt(sealed[:12], sealed[12:], place.encode()))["name"] == "Ana"
