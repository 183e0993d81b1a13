"""Finds a name in a path, however a file's name would spell it, and takes it out."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable

ERASED_NAME = "[erased]"
_WORD = re.compile(r"[^\W\d_]+|\d+")
_SHORTEST_WORD = 3
_MOST_WORDS = 10
"""An earlier name with more is known only by its single words."""


def spelling_digests(name: str) -> set[str]:
    """Hashes by which a name is still found in a path once the name itself is no longer kept."""
    return {_digest(words) for words in _spellings(name)}


def without_names(path: str, names: Iterable[str], digests: Collection[str] = ()) -> str:
    """The path with a mark wherever it spells one of the names, or a word of one.

    `digests` are the `spelling_digests` of further names.
    """
    for name in (*names, *_known_in(path, digests)):
        spellings = [r"[\W_]*".join(words) for words in _spellings(name)]
        # A name may touch a number, as in ana5.png. A name that ends in one may not, as P1 in P12.
        pattern = "|".join(_edge("<!", each[0]) + each + _edge("!", each[-1]) for each in spellings)
        path = unicodedata.normalize("NFC", path)
        for found in reversed(list(re.finditer(pattern or re.escape(name), _plain(path)))):
            if not path.startswith(ERASED_NAME, found.start() - 1):
                path = path[: found.start()] + ERASED_NAME + path[found.end() :]
    return path


def _spellings(name: str) -> list[list[str]]:
    """A name's words in both orders, and each long one by itself."""
    words = _WORD.findall(_plain(name))
    alone = [[word] for word in words if len(word) >= _SHORTEST_WORD and word.isalpha()]
    return [words, words[::-1], *alone] if words else []


def _known_in(path: str, digests: Collection[str]) -> list[str]:
    """The runs of words in a path that have one of these digests, longest first."""
    if not digests:
        return []
    words = _WORD.findall(_plain(unicodedata.normalize("NFC", path)))
    lengths = range(_MOST_WORDS, 0, -1)
    runs = (words[start : start + length] for length in lengths for start in range(len(words) - length + 1))
    return [" ".join(run) for run in runs if _digest(run) in digests]


def _digest(words: list[str]) -> str:
    return hashlib.sha256("".join(words).encode()).hexdigest()[:32]


def _edge(look: str, character: str) -> str:
    return rf"(?{look}\d)" if character.isdigit() else rf"(?{look}[^\W\d_])"


def _plain(text: str) -> str:
    """The text in small letters and without accents, character for character."""
    decomposed = (unicodedata.normalize("NFD", each.lower()) for each in text)
    return "".join(
        parts[0] if parts[0].isascii() else each.lower()[0]
        for each, parts in zip(text, decomposed, strict=True)
    )
