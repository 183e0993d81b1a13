"""The ways in which a vault can refuse."""

from pathlib import Path

from fvgui.domain.errors import FvguiError
from fvgui.domain.record import Damage


class VaultError(FvguiError):
    """A vault cannot do what was asked."""

    code = "vault"


class MissingKey(VaultError):
    """The vault is sound, but this machine lacks its key. The recovery code supplies it."""


class Locked(MissingKey):
    """The vault has a passphrase, which was not given or is wrong."""


class NotEnrolled(VaultError):
    """There is no such person or finger."""

    code = "not-enrolled"


class Unreadable(VaultError):
    """A file fails its check. The message continues a sentence whose subject is the file."""

    def __init__(self, cause: str = "is damaged or was altered") -> None:
        super().__init__(cause)


class DamagedRecord(VaultError):
    """An enrolled finger's record cannot be trusted."""

    def __init__(self, damage: Damage) -> None:
        super().__init__(str(damage))
        self.damage = damage


class DamagedFile(VaultError):
    """A person's record, a list of captures or the like that cannot be trusted."""

    def __init__(
        self, path: Path, cause: str, advice: str = "Restore a backup, or erase what it belongs to."
    ) -> None:
        super().__init__(path, cause, advice)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return "{} {}. {}".format(*self.args)
