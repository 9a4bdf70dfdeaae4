"""Comparison of students' names, as typed in notebooks, file names and rosters."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from itertools import permutations

from labcore.workbook.course import Course

ATTEMPT_MARKER = re.compile(
    r"\(\d+\)|(?<![^\W_])(copy|v|ver|try|attempt|lab|ex|exercise|task|hw|копия|лаб[аы]?|лр|lr|"
    r"first|second|final|new|old|fixed|draft|late|solution|submission|homework)[ _-]?\d*(?![^\W_])",
    re.IGNORECASE,
)
# For the result of `split_words`, which has no й or ё.
LATIN_LETTERS = str.maketrans(
    dict(zip("абвгдезиклмнопрстуфыэ", "abvgdeziklmnoprstufye", strict=True))
    | {"ж": "zh", "х": "kh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "shch", "ю": "yu", "я": "ya"}
    | {"ъ": "", "ь": ""}
)
MIN_SPELLING_SIMILARITY = 0.8


@lru_cache(maxsize=8192)
def split_words(name: str) -> tuple[str, ...]:
    """Return the words without case, accents or punctuation: Семён and СЕМЕН are equal."""
    decomposed = unicodedata.normalize("NFKD", name).casefold()
    letters = "".join(c for c in decomposed if not unicodedata.combining(c) and c not in "'’")
    return tuple(re.findall(r"[^\W_]+", letters))


def normalize_name(name: str) -> str:
    """Return a key that is independent of the letter case and word order of `name`."""
    return " ".join(sorted(split_words(name))) or name


def extract_student_name(stem: str, course: Course) -> str:
    """Return a file's `stem` without exercise names and markers such as "final" or "(1)"."""
    for exercise in course.exercises:
        stem = stem.replace(exercise.name, "")
    return remove_attempt_markers(stem)


def remove_attempt_markers(name: str) -> str:
    """Return `name` without markers such as "final" or "(1)"."""
    return re.sub(r"\s+", " ", ATTEMPT_MARKER.sub("", name)).strip(" _-.")


@lru_cache(maxsize=8192)
def _concatenate_words(words: tuple[str, ...]) -> set[str]:
    """Return Canvas's possible forms of a name: two to four words in any order, with no space."""
    return {"".join(order) for count in (2, 3, 4) for order in permutations(words[:5], count)}


def are_similar_names(first: str, second: str) -> bool:
    """Return whether one name abbreviates the other: fewer words, initials, or no spaces."""
    short, long = sorted(map(split_words, (first, second)), key=lambda words: len("".join(words)))
    if not short or short == long:
        return bool(short) or first == second
    if "".join(short) in _concatenate_words(long) or "".join(long) in _concatenate_words(short):
        return True
    unmatched = list(long)
    for word in sorted(short, key=len, reverse=True):
        is_initial = len(word) == 1 and word.isalpha()
        matches = [w for w in unmatched if w == word or (is_initial and w.startswith(word))]
        if not matches:
            return False
        unmatched.remove(matches[0])
    return any(len(word) > 1 and not word.isdigit() for word in short)


def _transliterate(name: str) -> str:
    return " ".join(split_words(name)).translate(LATIN_LETTERS)


def are_different_names(first: str, second: str) -> bool:
    """Return whether both names are given, and are not similar in either alphabet."""
    return bool(first and second) and not are_similar_names(*map(_transliterate, (first, second)))


def are_respellings(first: str, second: str) -> bool:
    """Return whether the names are similar but for the alphabet and a letter in a long word."""
    short, long = sorted((_transliterate(first).split(), _transliterate(second).split()), key=len)
    return bool(short) and (
        not are_different_names(first, second)
        or all(
            get_close_matches(word, long, 1, MIN_SPELLING_SIMILARITY if word.isalpha() else 1)
            for word in short
        )
    )


def get_distinct_names(names: Iterable[str]) -> list[str]:
    """Return the longest form of each person's name in `names`, ignoring empty ones."""
    distinct_names: list[str] = []
    for name in sorted(set(names) - {""}, key=lambda name: (-len(name), name)):
        if not any(are_similar_names(name, other) for other in distinct_names):
            distinct_names.append(name)
    return distinct_names
