"""The one thing for the user to do, held steady enough to read."""

from collections import Counter, deque

from fvgui.domain.sample import Hint

PLACE_AGAIN = "Lift the finger and place it again"
SHOW_AN_EDGE = "An edge of the finger must be in view"
BLANK = "The picture is blank. Place a finger, or check the sensor"
"""All black or all white: an empty sensor can look so, and so can one that has hung or lost its lamp."""
_WINDOW_SECONDS = 0.4


class SteadyHint:
    """A finger that slides in or out passes through several hints. Only the commonest of late is shown."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str]] = deque()

    def after(self, hint: str | None, time: float) -> str | None:
        """None, for a captured finger, holds at once. What follows it is most often an empty sensor."""
        self._recent.append((time, hint or Hint.NO_FINGER))
        while time - self._recent[0][0] > _WINDOW_SECONDS:
            self._recent.popleft()
        return hint and Counter(each for _, each in self._recent).most_common(1)[0][0]
