"""The vault's secret, which is also its recovery code, and all that derives from it."""

import base64
import hmac
import re
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from fvgui.vault.errors import Unreadable, VaultError

SECRET_BYTES = 20
NONCE_BYTES = 12
SEAL_OVERHEAD = NONCE_BYTES + 16
_LOOKALIKES = str.maketrans("018", "OIB")


class Key:
    """A vault's secret, with the cipher, the key for naming files and the id that derive from it."""

    def __init__(self, secret: bytes) -> None:
        def derive(purpose: bytes) -> bytes:
            return HKDF(SHA256(), 32, salt=None, info=b"fvgui vault " + purpose).derive(secret)

        self._secret = secret
        self._cipher = AESGCM(derive(b"encryption"))
        self._naming = derive(b"naming")
        self.id = derive(b"id")[:16].hex()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        """For the processes that evaluate a vault's captures."""
        return Key, (self._secret,)

    @classmethod
    def generate(cls) -> "Key":
        return cls(secrets.token_bytes(SECRET_BYTES))

    @classmethod
    def from_code(cls, code: str) -> "Key":
        """Reads a recovery code. It forgives letter case, separators, and 0, 1 and 8 for O, I and B."""
        letters = re.sub(r"\W", "", code).upper().translate(_LOOKALIKES)
        if not re.fullmatch("[A-Z2-7]{32}", letters):
            raise VaultError("That is not a recovery code, which has eight groups of four characters.")
        return cls(base64.b32decode(letters))

    @property
    def code(self) -> str:
        """The secret as a recovery code: eight groups of four characters."""
        return "-".join(re.findall("....", base64.b32encode(self._secret).decode()))

    def tag(self, text: str) -> str:
        """A keyed hash that stands for `text` in a file's name, and tells nothing without the key."""
        return hmac.digest(self._naming, text.encode(), "sha256")[:16].hex()

    def seal(self, plain: bytes, place: str) -> bytes:
        """Encrypts and authenticates. `place` is authenticated too, so the result is void anywhere else."""
        nonce = secrets.token_bytes(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, place.encode())

    def unseal(self, sealed: bytes, place: str) -> bytes:
        """Decrypts what `seal` gave for this `place`, or raises `Unreadable`."""
        try:
            return self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], place.encode())
        except (InvalidTag, ValueError):
            raise Unreadable from None
