"""Why an image is doubted. Code branches on the codes, the vault stores them, and users read the words."""

from enum import StrEnum


class Doubt(StrEnum):
    """A reason to keep an image out of a template, or to look at it again."""

    OTHER_FINGER = "other-finger"
    NO_MATCH = "no-match"
    MISMATCHED = "mismatched"
    REPEATED = "repeated"
    PRINT = "print"
    PRINT_ON_FILE = "print-on-file"
    MARKS = "marks"
    UNDECIDED = "undecided"
    POOR = "poor"
    VISIT = "visit"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS: dict[str, str] = {
    Doubt.OTHER_FINGER: "It matched another finger.",
    Doubt.NO_MATCH: "It does not match the enrolled finger.",
    Doubt.MISMATCHED: "It does not match the other samples.",
    Doubt.REPEATED: "It is the same picture as an earlier sample.",
    Doubt.PRINT: "This looks like a finger printed on paper. If it is a real one, place it again.",
    Doubt.PRINT_ON_FILE: (
        "What this finger is compared with looks like a print of it. Enrol the finger again."
    ),
    Doubt.MARKS: (
        "Marks on the sensor's glass may be all that matches. Clean the glass, or move the finger a little."
    ),
    Doubt.UNDECIDED: "It could not be told whether this is the enrolled finger.",
    Doubt.POOR: "The image is poor.",
    Doubt.VISIT: "Its date does not fit its visit.",
}
_CODES = {words: code for code, words in _WORDS.items()}


def doubt_code(text: str) -> str:
    """The code for a doubt's words, as manifests and earlier releases have them. Other text is kept."""
    return _CODES.get(text, text)


def doubt_words(code: str) -> str:
    """The words for a stored doubt."""
    return _WORDS.get(code, code)
