"""All that a participant or a visitor reads.

Its translations are Qt's files in resources/languages. docs/enrolling.md says how to change them.
"""

from functools import cache

from PySide6.QtCore import QT_TRANSLATE_NOOP, QCoreApplication, QTranslator
from PySide6.QtGui import QFont

from fvgui.assets import asset
from fvgui.domain.person import Finger
from fvgui.station.guide.guidance import Guidance, Prompt

HEADLINES = {
    Prompt.WAIT: QT_TRANSLATE_NOOP("Guide", "One moment, please"),
    Prompt.INVITE: QT_TRANSLATE_NOOP("Guide", "See the veins in your finger"),
    Prompt.CHOOSE: QT_TRANSLATE_NOOP("Guide", "Choose a finger"),
    Prompt.PLACE: QT_TRANSLATE_NOOP("Guide", "Place your finger"),
    Prompt.MOVE_IN: QT_TRANSLATE_NOOP("Guide", "Slide it further in"),
    Prompt.CENTRE: QT_TRANSLATE_NOOP("Guide", "Move it to the middle"),
    Prompt.TOO_CLOSE: QT_TRANSLATE_NOOP("Guide", "A little further from the camera"),
    Prompt.ONE_FINGER: QT_TRANSLATE_NOOP("Guide", "One finger only"),
    Prompt.HOLD: QT_TRANSLATE_NOOP("Guide", "Hold still"),
    Prompt.LIFT: QT_TRANSLATE_NOOP("Guide", "Good. Lift your finger"),
    Prompt.LIFT_FIRST: QT_TRANSLATE_NOOP("Guide", "Lift it, then place it again"),
    Prompt.CHANGE_FINGER: QT_TRANSLATE_NOOP("Guide", "Now this finger"),
    Prompt.DONE: QT_TRANSLATE_NOOP("Guide", "All done. Thank you"),
    Prompt.TRY_AGAIN: QT_TRANSLATE_NOOP("Guide", "Please try again"),
    Prompt.NO_PULSE: QT_TRANSLATE_NOOP("Guide", "Again, and hold still for longer"),
    Prompt.WRONG_FINGER: QT_TRANSLATE_NOOP("Guide", "Please use this finger"),
    Prompt.SOMEONE_ELSE: QT_TRANSLATE_NOOP("Guide", "Someone else is expected"),
    Prompt.ALREADY_ENROLLED: QT_TRANSLATE_NOOP("Guide", "That finger is enrolled already"),
    Prompt.NAME_TAKEN: QT_TRANSLATE_NOOP("Guide", "Please choose another name"),
    Prompt.NEWCOMER: QT_TRANSLATE_NOOP("Guide", "These are your veins"),
    Prompt.RECOGNISED: QT_TRANSLATE_NOOP("Guide", "It’s you"),
    Prompt.NOT_RECOGNISED: QT_TRANSLATE_NOOP("Guide", "Not recognised"),
    Prompt.FORGOTTEN: QT_TRANSLATE_NOOP("Guide", "You have been forgotten"),
    Prompt.BAD_LIGHT: QT_TRANSLATE_NOOP("Guide", "The picture is not clear"),
    Prompt.FAULT: QT_TRANSLATE_NOOP("Guide", "Something is wrong"),
}
_ASK_STAFF = QT_TRANSLATE_NOOP("Guide", "Please ask the staff")
DETAILS = {
    Prompt.INVITE: QT_TRANSLATE_NOOP("Guide", "Rest one finger lightly on the sensor"),
    Prompt.NEWCOMER: QT_TRANSLATE_NOOP("Guide", "Enrol, and it will know you"),
    Prompt.NO_PULSE: QT_TRANSLATE_NOOP("Guide", "No pulse was seen"),
    Prompt.SOMEONE_ELSE: _ASK_STAFF,
    Prompt.BAD_LIGHT: _ASK_STAFF,
    Prompt.FAULT: _ASK_STAFF,
}
FINGERS = {
    Finger.LEFT_THUMB: QT_TRANSLATE_NOOP("Guide", "Left thumb"),
    Finger.LEFT_INDEX: QT_TRANSLATE_NOOP("Guide", "Left index finger"),
    Finger.LEFT_MIDDLE: QT_TRANSLATE_NOOP("Guide", "Left middle finger"),
    Finger.LEFT_RING: QT_TRANSLATE_NOOP("Guide", "Left ring finger"),
    Finger.LEFT_LITTLE: QT_TRANSLATE_NOOP("Guide", "Left little finger"),
    Finger.RIGHT_THUMB: QT_TRANSLATE_NOOP("Guide", "Right thumb"),
    Finger.RIGHT_INDEX: QT_TRANSLATE_NOOP("Guide", "Right index finger"),
    Finger.RIGHT_MIDDLE: QT_TRANSLATE_NOOP("Guide", "Right middle finger"),
    Finger.RIGHT_RING: QT_TRANSLATE_NOOP("Guide", "Right ring finger"),
    Finger.RIGHT_LITTLE: QT_TRANSLATE_NOOP("Guide", "Right little finger"),
}
ENROL_ME = QT_TRANSLATE_NOOP("Guide", "Enrol me")
FORGET_ME = QT_TRANSLATE_NOOP("Guide", "Forget me")
START = QT_TRANSLATE_NOOP("Guide", "Start")
BACK = QT_TRANSLATE_NOOP("Guide", "Back")
YOUR_NAME = QT_TRANSLATE_NOOP("Guide", "Your name")
NOTHING_IS_SAVED = QT_TRANSLATE_NOOP("Guide", "A guest’s veins are never saved")
SIMULATED = QT_TRANSLATE_NOOP("Guide", "Simulated finger")

_FAMILIES = {
    "zh": ["Noto Sans CJK SC", "Microsoft YaHei UI", "PingFang SC"],
    "ja": ["Noto Sans CJK JP", "Yu Gothic UI", "Hiragino Sans"],
    "ko": ["Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo"],
}
"""These languages share characters, and each draws them in its own way."""


@cache
def _translator() -> QTranslator:
    return QTranslator()


def set_language(code: str) -> None:
    """Switches the guide's words. Qt then sends every widget a `LanguageChange`."""
    QCoreApplication.removeTranslator(_translator())
    if _translator().load(str(asset(f"resources/languages/guide_{code}.qm"))):
        QCoreApplication.installTranslator(_translator())


def said(words: object) -> str:
    """One of this module's texts, in the guide's language."""
    return QCoreApplication.translate("Guide", str(words))


def guide_font(base: QFont, pixels: int, *, bold: bool = False) -> QFont:
    """A font for the guide's language."""
    font = QFont(_FAMILIES.get(_translator().language()[:2], []) + base.families())
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def detail_of(guidance: Guidance) -> str:
    """The smaller line under the headline."""
    return said(DETAILS[guidance.prompt]) if guidance.prompt in DETAILS else guidance.name


def spoken(guidance: Guidance) -> str:
    """What a screen reader says: the words, and what only the drawings show."""
    parts = [said(HEADLINES[guidance.prompt]), detail_of(guidance)]
    if guidance.finger and guidance.prompt not in (Prompt.HOLD, Prompt.LIFT, Prompt.DONE):
        parts.append(said(FINGERS[guidance.finger]))
    if guidance.prompt is Prompt.LIFT:
        parts.append(f"{guidance.taken} / {guidance.wanted}")
    return ". ".join(filter(None, parts))
