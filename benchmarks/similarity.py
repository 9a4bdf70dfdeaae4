"""Measure the similarity check on a model-written class, beside copydetect if it is installed.

    python benchmarks/similarity.py [development] [held-out] [whole] [extended] [speed]

The class has 22 independent solutions: those of `similarity_class/` and `tests/right_solutions/`.
Alternate ones form the development half, on which the thresholds were chosen, and the held-out
half. Each half adds a copy of each of its solutions and three of `solutions/`, disguised by
`disguises.py`, and two retyped copies from `similarity_class/rewritten/`. The extended class
adds the solutions in `similarity_class/later/`, which were written after the last change of a
weight, and a copy of each at each level.
"""

import contextlib
import io
import logging
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
from disguises import disguise_code
lazy import copydetect

from labcore.grading.similarity import comparison
from labcore.grading.similarity.comparison import Work
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import BLANK_EXERCISES, LESSONS
from labcore.workbook.model_answers import get_model_answer, get_model_code

DIRECTORY = Path(__file__).parent / "similarity_class"
RIGHT_SOLUTIONS = Path(__file__).parents[1] / "tests" / "right_solutions"
TASKS = {
    f"{exercise.name[:2]}/{task.key}": (exercise, task)
    for exercise in load_default_course().exercises
    for task in exercise.tasks
}
# Two students who fail one task are given one diagnosis, which is the worst case for them.
FAILED_TASKS = {
    "struggling": "01/covariance 01/sorted_eigen 01/factor1 01/plane 01/wine 02/solve_pencil "
    "02/discr0 02/discr1 02/planes 02/iris 03/matrix_root 03/modl 03/verify",
    "hurried": "01/covariance 01/factor1 02/solve_pencil 02/discr0 02/discr1 03/matrix_root "
    "04/estimate",
}
COPYDETECT_THRESHOLD = 0.33  # its default
SPEED_CLASS_SIZE = 600


@dataclass(frozen=True)
class Member:
    """A submission. `origin` names the independent solution that it is or that it copies."""

    name: str
    origin: str
    work: Work


def read_member(path: Path, name: str) -> Member:
    _, *parts = re.split(r"^# %% (\d+)\.(\w+)\n", path.read_text(), flags=re.MULTILINE)
    sources = {f"{a}/{b}": c for a, b, c in zip(*(parts[i::3] for i in range(3)), strict=True)}
    code = {id: source for id, source in sources.items() if not TASKS[id][1].is_manual}
    answers = {id: source for id, source in sources.items() if id not in code}
    mistakes = dict.fromkeys(FAILED_TASKS.get(path.stem, "").split(), "mistake")
    return Member(name, path.stem, Work(code, answers, mistakes))


def read_solutions() -> Member:
    code = {id: get_model_code(*pair) for id, pair in TASKS.items() if not pair[1].is_manual}
    answers = {id: get_model_answer(*pair) for id, pair in TASKS.items() if pair[1].is_manual}
    return Member("solutions", "solutions", Work(code, answers))


def list_paths() -> list[Path]:
    return sorted([*DIRECTORY.glob("*.txt"), *RIGHT_SOLUTIONS.glob("*.txt")], key=lambda p: p.stem)


def build_copy(source: Member, level: int, seed: str) -> Member:
    """Return a disguised copy of three or more of the exercises of `source`."""
    rng, names = Random(seed), sorted({id[:2] for id in source.work.code})
    names = rng.sample(names, rng.randint(3, len(names)))
    code = {
        id: disguise_code(c, level, rng) for id, c in source.work.code.items() if id[:2] in names
    }
    name = f"copy of {source.name} (level {level}, {len(names)} exercises)"
    return Member(name, source.origin, Work(code, {}, source.work.mistakes))


def build_half(parity: int) -> list[Member]:
    paths = list_paths()[parity::2]
    originals = [read_member(path, path.stem) for path in paths]
    sources = [*originals, *[read_solutions()] * 3]
    copies = [build_copy(source, 1 + i % 4, f"{parity} {i}") for i, source in enumerate(sources)]
    rewritten = (DIRECTORY / "rewritten" / path.name for path in paths)
    retyped = [read_member(path, f"retyped {path.stem}") for path in rewritten if path.exists()]
    return originals + copies + retyped


def build_later_members() -> list[Member]:
    originals = [read_member(path, path.stem) for path in sorted(DIRECTORY.glob("later/*.txt"))]
    levels = (1, 2, 3, 4)
    return originals + [build_copy(m, i, f"{m.name} {i}") for m in originals for i in levels]


def compute_copydetect_scores(members: list[Member]) -> np.ndarray:
    """Return the larger of each pair's two scores. The course's code is given as boilerplate."""
    with tempfile.TemporaryDirectory() as directory, contextlib.redirect_stdout(io.StringIO()):
        detector = copydetect.CopyDetector(silent=True, autoopen=False)
        hint_path = Path(directory, "hints.py")
        hints = (str(hint).partition("\n\n")[2] for _, t in TASKS.values() for hint in t.hints)
        hint_path.write_text("\n".join(hints))
        for path in [hint_path, *LESSONS.glob("*.py"), *BLANK_EXERCISES.glob("*.py")]:
            detector.add_file(str(path), "boilerplate")
        for index, member in enumerate(members):
            path = Path(directory, f"{index:03}.py")
            path.write_text("\n".join(member.work.code.values()))
            detector.add_file(str(path))
        detector.run()
        scores = detector.similarity_matrix.max(axis=2)
        return np.maximum(scores, scores.T)


def print_accuracy(label: str, members: list[Member], pairs: set[tuple[int, int]]) -> None:
    """Print how many copies are flagged with their source, and how many unrelated pairs are."""
    indices = {member.name: index for index, member in enumerate(members)}
    copies = [(i, m) for i, m in enumerate(members) if m.name != m.origin]
    missed = [m.name for i, m in copies if tuple(sorted((i, indices[m.origin]))) not in pairs]
    unrelated = list_unrelated_pairs(members)
    flagged = [(members[i].name, members[j].name) for i, j in unrelated if (i, j) in pairs]
    print(
        f"  {label}: {len(copies) - len(missed)} of {len(copies)} copies found, "
        f"{len(flagged)} of {len(unrelated)} unrelated pairs flagged"
    )
    for entry in missed + flagged if label == "labcore" else ():
        print("   ", entry)


def list_unrelated_pairs(members: list[Member]) -> list[tuple[int, int]]:
    pairs = combinations(range(len(members)), 2)
    return [(i, j) for i, j in pairs if members[i].origin != members[j].origin]


def find_matches(works: list[Work]) -> list[comparison.Match]:
    text_matches = comparison.find_text_matches(comparison.compute_text_overlaps(works))
    return comparison.find_code_matches(works) + text_matches


def measure_accuracy(label: str, students: list[Member], tuned_threshold: float | None) -> None:
    members = [read_solutions(), *students]
    print(f"{label}: {len(students)} students")
    matches = find_matches([member.work for member in members])
    print_accuracy("labcore", members, {(match.first, match.second) for match in matches})
    if tuned_threshold is not None:
        scores = compute_copydetect_scores(members)
        for threshold in (COPYDETECT_THRESHOLD, tuned_threshold):
            pairs = set(map(tuple, np.argwhere(scores > threshold).tolist()))
            print_accuracy(f"copydetect above {threshold:.2f}", members, pairs)


def tune_copydetect() -> float:
    """Return the lowest threshold that flags no unrelated pair of the development half."""
    members = [read_solutions(), *build_half(0)]
    scores = compute_copydetect_scores(members)
    return max(scores[pair] for pair in list_unrelated_pairs(members))


def measure_speed() -> None:
    """Time a class in which each task comes from a random solution, and no two texts are equal."""
    rng, solutions = Random(0), read_solutions().work
    sources = [read_member(path, "").work for path in list_paths()]
    words = " ".join(text for w in [solutions, *sources] for text in w.answers.values()).split()
    works = [solutions]
    for _ in range(SPEED_CLASS_SIZE):
        code = {
            id: rng.choice([w for w in sources if id in w.code]).code[id] for id in solutions.code
        }
        works.append(
            Work(code, {id: " ".join(rng.choices(words, k=120)) for id in solutions.answers})
        )
    start, cpu_start = time.perf_counter(), time.process_time()
    match_count = len(find_matches(works))
    print(
        f"{SPEED_CLASS_SIZE} students, code and text: {time.perf_counter() - start:.1f} s, "
        f"{time.process_time() - cpu_start:.1f} s of CPU time, {match_count} pairs flagged"
    )


def main() -> None:
    logging.disable()
    selected = sys.argv[1:] or ["speed", "development", "held-out", "whole", "extended"]
    if "speed" in selected:
        measure_speed()
    classes = {"development": build_half(0), "held-out": build_half(1)}
    classes["whole"] = classes["development"] + classes["held-out"]
    classes["extended"] = classes["whole"] + build_later_members()
    threshold = tune_copydetect() if find_spec("copydetect") and selected != ["speed"] else None
    for label in filter(selected.__contains__, classes):
        measure_accuracy(label, classes[label], threshold)


if __name__ == "__main__":
    main()
