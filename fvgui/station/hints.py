"""What a station asks of the person at the sensor. Code branches on the codes, and users read the words."""

from enum import StrEnum

from fvgui.domain.sample import Hint


class LiveHint(StrEnum):
    """The one thing to do now. The values are stable, for programs that show words of their own."""

    NO_FINGER = "no-finger"
    BLANK = "blank"
    """All black or all white: an empty sensor can look so, and so can one that has hung or lost its lamp."""
    HOLD_STILL = "hold-still"
    WAIT_FOR_PULSE = "wait-for-pulse"
    PLACE_AGAIN = "place-again"
    MOVE_IN = "move-in"
    CENTRE = "centre"
    TOO_CLOSE = "too-close"
    ONE_FINGER = "one-finger"
    TOO_BRIGHT = "too-bright"
    TOO_DARK = "too-dark"
    NO_VEINS = "no-veins"

    @classmethod
    def of(cls, hint: Hint) -> "LiveHint":
        """The live hint for what the engine has found wrong with an image."""
        return cls[hint.name]

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    **{LiveHint.of(hint): hint.value for hint in Hint},
    LiveHint.BLANK: "The picture is blank. Place a finger, or check the sensor",
    LiveHint.WAIT_FOR_PULSE: "Keep still: feeling for a pulse",
    LiveHint.PLACE_AGAIN: "Lift the finger and place it again",
}
