"""Comparison of submissions by the rare features that they share. Index 0 is the solutions."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from labcore.grading.similarity.course_material import (
    load_given_code_features,
    load_given_text_features,
)
from labcore.grading.similarity.features import extract_code_features, extract_text_features

MIN_CODE_OVERLAP = 0.5  # of an exercise; only the shared weight above it is evidence
MIN_CODE_EVIDENCE = 35  # chosen on the development half of benchmarks/similarity.py
VERBATIM_OVERLAP = 0.95  # at which half the evidence suffices, so that one exercise can be enough
SOLUTION_WEIGHT = 0.5  # of the solutions' code, to which the formulas and hints lead honestly
MIN_TEXT_OVERLAP = 0.7
MIN_BIGRAM_COUNT = 10  # shorter independent answers can coincide
DUPLICATE_OVERLAP = 0.7  # submissions this alike count once between them in a frequency
PRIOR_CLASS_SIZE = 10  # so that a feature can be rare in a class of two
MISTAKE_FEATURE_COUNT = 5  # a shared mistake weighs as much as a short line of code
MAX_PAIRS_PER_STUDENT = 10

type Kind = Literal["code", "text"]


@dataclass(frozen=True)
class Work:
    """What is compared of one submission. Each mapping is by task id.

    Attributes:
        code: The code of the started tasks.
        answers: The written answers.
        mistakes: The ids of the diagnoses of the failed tasks.
        team: Submissions with the same non-empty team are not compared.
        translations: Other versions of `answers`, which only the solutions have.
    """

    code: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    mistakes: Mapping[str, str] = field(default_factory=dict)
    team: str = ""
    translations: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Match:
    """Two similar submissions, by their indices, `first` < `second`.

    Attributes:
        score: The share of the weight that they have in common, over the similar exercises or
            answers.
        task_ids: The similar tasks, with the strongest evidence first.
    """

    first: int
    second: int
    kind: Kind
    score: float
    task_ids: tuple[str, ...]


class _Overlaps:
    """The weights that n feature sets have in common. A feature weighs its log rarity.

    Attributes:
        weights: The weight of each feature that two or more sets have.
        shared: The (n, n) common weights.
        totals: The (n,) weights of the sets.
    """

    def __init__(self, feature_sets: Sequence[Set[Hashable]], solution_weight: float = 1) -> None:
        counts = Counter(feature for features in feature_sets for feature in features)
        repeated = [feature for feature, count in counts.items() if count > 1]
        columns = {feature: index for index, feature in enumerate(repeated)}
        incidence = np.zeros((len(feature_sets), len(columns)), dtype=np.float32)
        for row, features in zip(incidence, feature_sets, strict=True):
            row[[columns[feature] for feature in features if feature in columns]] = 1
        sizes = np.array([len(features) for features in feature_sets], dtype=np.float32)
        # Otherwise a source that many copy would make its own features common.
        is_duplicate = incidence @ incidence.T > DUPLICATE_OVERLAP * np.maximum.outer(sizes, sizes)
        np.fill_diagonal(is_duplicate, True)
        votes = ((sizes > 0) / is_duplicate.sum(axis=1)).astype(np.float32)
        class_size = votes.sum() + PRIOR_CLASS_SIZE
        weights = np.log(class_size / np.maximum(votes @ incidence, 2))
        weights[incidence[0] > 0] *= solution_weight
        self.weights = dict(zip(repeated, weights.tolist(), strict=True))
        self.shared = (incidence * weights) @ incidence.T
        unique_counts = sizes - incidence.sum(axis=1)
        unique_counts[0] *= solution_weight
        self.totals = incidence @ weights + unique_counts * np.log(class_size / 2)


def _compute_comparable_mask(works: Sequence[Work]) -> np.ndarray:
    """Return the (n, n) mask of the pairs that are neither one submission nor one team."""
    teams = np.array([f"team {work.team}" if work.team else str(i) for i, work in enumerate(works)])
    return np.not_equal.outer(teams, teams)


def _exclude_common_source(is_similar: np.ndarray) -> np.ndarray:
    """Return `is_similar` without the pairs of students who both resemble the solutions."""
    return is_similar & ~np.outer(is_similar[0], is_similar[0])


def _select_pairs(strengths: np.ndarray) -> list[tuple[int, int]]:
    """Return the pairs of positive strength: all with the solutions, and each one's strongest."""
    is_selected = np.zeros(strengths.shape, dtype=bool)
    strongest = np.argsort(-strengths, axis=1, kind="stable")[:, :MAX_PAIRS_PER_STUDENT]
    np.put_along_axis(is_selected, strongest, True, axis=1)
    is_selected[0] = True
    pairs = np.argwhere(np.triu((is_selected | is_selected.T) & (strengths > 0), 1))
    return [(first, second) for first, second in pairs.tolist()]


def _extract_task_features(work: Work, task_id: str) -> set[Hashable]:
    features: set[Hashable] = set(extract_code_features(work.code[task_id]))
    features -= load_given_code_features()
    if mistake := work.mistakes.get(task_id):
        features.update((task_id, mistake, index) for index in range(MISTAKE_FEATURE_COUNT))
    return features


def compute_code_evidence(
    works: Sequence[Work],
) -> tuple[np.ndarray, np.ndarray, list[dict[str, set[Hashable]]], dict[str, _Overlaps]]:
    """Compare the code of n `works`, exercise by exercise.

    Returns:
        The (n, n) evidence, the (n, n) scores, each work's features by task id, and the overlaps
        by exercise name.
    """
    features = [{id: _extract_task_features(work, id) for id in work.code} for work in works]
    evidence, shared, totals = np.zeros((3, len(works), len(works)))
    overlaps_by_exercise = {}
    for name in sorted({id.partition("/")[0] for work in works for id in work.code}):
        overlaps = overlaps_by_exercise[name] = _Overlaps(
            [
                set().union(*(tasks[id] for id in tasks if id.startswith(f"{name}/")))
                for tasks in features
            ],
            SOLUTION_WEIGHT,
        )
        mean_totals = np.sqrt(np.outer(overlaps.totals, overlaps.totals))
        surplus = np.maximum(overlaps.shared - MIN_CODE_OVERLAP * mean_totals, 0)
        evidence += surplus
        shared += overlaps.shared * (surplus > 0)
        totals += mean_totals * (surplus > 0)
    scores = shared / np.maximum(totals, 1)
    return evidence * _compute_comparable_mask(works), scores, features, overlaps_by_exercise


def find_code_matches(works: Sequence[Work]) -> list[Match]:
    """Return the pairs of `works` with similar code."""
    evidence, scores, features, overlaps_by_exercise = compute_code_evidence(works)
    matches = []
    evidence *= np.where(scores >= VERBATIM_OVERLAP, 2, 1)
    # Two copies of the solutions are a pair only by what they share beyond them.
    from_solutions = evidence[0] * (evidence[0] >= MIN_CODE_EVIDENCE)
    is_similar = evidence - np.minimum.outer(from_solutions, from_solutions) >= MIN_CODE_EVIDENCE
    for first, second in _select_pairs(evidence * is_similar):
        task_weights = {}
        for id, own in features[first].items():
            other = features[second].get(id, set())
            if 3 * len(common := own & other) > min(len(own), len(other)):
                weights = overlaps_by_exercise[id.partition("/")[0]].weights
                task_weights[id] = round(sum(map(weights.__getitem__, common)), 3)
        task_ids = tuple(sorted(task_weights, key=lambda id: -task_weights[id]))
        matches.append(Match(first, second, "code", float(scores[first, second]), task_ids))
    return matches


def _extract_bigrams(answer: str) -> set[str]:
    bigrams = extract_text_features(answer) - load_given_text_features()
    return bigrams if len(bigrams) >= MIN_BIGRAM_COUNT else set()


def _compute_overlap_ratios(bigram_sets: Sequence[Set[str]]) -> np.ndarray:
    """Return the (n, n) common weights, each as a fraction of the smaller set's weight."""
    overlaps = _Overlaps(bigram_sets)
    smaller_totals = np.minimum.outer(overlaps.totals, overlaps.totals)
    return (overlaps.shared / np.maximum(smaller_totals, 1e-6)).round(4)


def compute_text_overlaps(works: Sequence[Work]) -> dict[str, np.ndarray]:
    """Return the (n, n) overlaps of each task's answers by task id; 0 below `MIN_TEXT_OVERLAP`."""
    overlaps_by_task, is_comparable = {}, _compute_comparable_mask(works)
    for id in dict.fromkeys(id for work in works[1:] for id in work.answers):
        model_set, *bigram_sets = (_extract_bigrams(work.answers.get(id, "")) for work in works)
        ratios = _compute_overlap_ratios([model_set, *bigram_sets])
        for translated_set in map(_extract_bigrams, works[0].translations.get(id, ())):
            if any(2 * len(translated_set & s) >= MIN_BIGRAM_COUNT for s in bigram_sets):
                translated_ratios = _compute_overlap_ratios([translated_set, *bigram_sets])[0]
                ratios[0] = ratios[:, 0] = np.maximum(ratios[0], translated_ratios)
        overlaps_by_task[id] = ratios * (is_comparable & (ratios >= MIN_TEXT_OVERLAP))
    return overlaps_by_task


def find_text_matches(overlaps_by_task: Mapping[str, np.ndarray]) -> list[Match]:
    """Return the pairs with a similar answer, from the result of `compute_text_overlaps`."""
    if not overlaps_by_task:
        return []
    overlaps = np.array([o * _exclude_common_source(o > 0) for o in overlaps_by_task.values()])
    matches = []
    for first, second in _select_pairs(overlaps.sum(axis=0)):
        values = dict(zip(overlaps_by_task, overlaps[:, first, second].tolist(), strict=True))
        task_ids = tuple(sorted(filter(values.get, values), key=lambda id: -values[id]))
        score = sum(values.values()) / len(task_ids)
        matches.append(Match(first, second, "text", score, task_ids))
    return matches
