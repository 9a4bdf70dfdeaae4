"""Exercise 05: the six control questions, each with a checked part and a written answer."""

import numpy as np

from labcore.data.variants import Variant
from labcore.ports import discr0, discr1
from labcore.stats.gaussian import bayes_rule
from labcore.workbook.checks.diagnosis import Mistake
from labcore.workbook.checks.expected import expect_shape
from labcore.workbook.checks.values import Choice, Values
from labcore.workbook.task import Exercise, Task
from labcore.workbook.tasks.principal import compute_principal_spectrum
from labcore.workbook.tasks.scatter_forms import (
    LAB_WEIGHTS,
    Weight,
    compute_mean_difference,
    compute_total_scatter,
    compute_within_scatter,
)
from labcore.workbook.tasks.spectra import compute_spectrum


def _compute_leading_variances(variant: Variant) -> np.ndarray:
    return compute_principal_spectrum(variant.sample)[0][:2]


def _compute_pair_sums(variant: Variant, multiplier: float = 1) -> tuple[float, float]:
    """Return the sums of squared pairwise distances, each n(n − 1) times a total variance."""
    n, variances = len(variant.sample), compute_principal_spectrum(variant.sample)[0]
    return multiplier * n * (n - 1) * variances.sum(), multiplier * n * (n - 1) * variances[
        :2
    ].sum()


def _sum_distances(X: np.ndarray) -> float:
    return sum(np.linalg.norm(X[:index] - row, axis=1).sum() for index, row in enumerate(X))


def _compute_fisher_ratio(
    variant: Variant, v: np.ndarray, weight: Weight = LAB_WEIGHTS[1]
) -> float:
    return float(
        (v @ compute_mean_difference(*variant.pair)) ** 2
        / (v @ compute_within_scatter(*variant.pair, weight) @ v)
    )


def _compute_fisher_ratios(
    variant: Variant, weight: Weight = LAB_WEIGHTS[1]
) -> tuple[float, float]:
    best = np.linalg.solve(
        compute_within_scatter(*variant.pair, weight), compute_mean_difference(*variant.pair)
    )
    principal = compute_spectrum(compute_total_scatter(*variant.pair))[1][:, 0]
    return _compute_fisher_ratio(variant, best, weight), _compute_fisher_ratio(
        variant, principal, weight
    )


def _compute_threshold(variant: Variant, p: float) -> float:
    b, c = bayes_rule(*variant.population[:3], p)
    return float(-c / np.linalg.norm(b))


def _build_written_task(number: int, title: str, nudge: str, formula: str, step: str) -> Task:
    hints = (nudge, formula, step)
    return Task(f"question_{number}", title, points=2, section=f"5.{number}", hints=hints)


SCORES = Task(
    "scores",
    "The covariance of the scores",
    points=1,
    section="5.1",
    hints=(
        "Make the n × 2 table of scores first, and treat it as a sample of its own.",
        "The scores are XcV, where V has c and d as its columns, each of unit length.",
        "Two vectors side by side make V:\n\nnp.column_stack([c, d])",
    ),
    check=Values(
        {"score_covariance": "the 2 × 2 covariance matrix of the scores on unit c and d"},
        right=(lambda variant: np.diag(_compute_leading_variances(variant)),),
        mistakes=(
            Mistake(
                "correlation for covariance",
                "1.3",
                "This is the scores' correlation matrix. Their variances are what matters here.",
                lambda variant: np.eye(2),
            ),
            Mistake(
                "covariance of the transpose",
                "0.5",
                "Your matrix is n × n: `np.cov` takes each row for a variable unless you pass "
                "`rowvar=False`.",
                lambda variant: expect_shape(len(variant.sample), len(variant.sample)),
            ),
            Mistake(
                "divided by n",
                "1.3",
                "You divide by n. The lab's covariance divides by n − 1.",
                lambda v: np.diag(_compute_leading_variances(v)) * (1 - 1 / len(v.sample)),
            ),
        ),
    ),
)

DISTANCES = Task(
    "distances",
    "Sums of squared distances",
    points=1,
    section="5.2",
    hints=(
        "Do the same sum twice: over the rows of the sample, then over the rows of its scores.",
        "The sum is ∑ ‖xᵢ − xⱼ‖² over i < j, so each pair counts once.",
        "SciPy lists each pair once:\n\nfrom scipy.spatial.distance import pdist\n"
        "pdist([[0, 0], [3, 4], [0, 4]])    # [5, 4, 3]",
    ),
    check=Values(
        {
            "pair_sum": "the sum of squared distances over all pairs of rows of `sample`",
            "plane_pair_sum": "the same sum for the scores on the two principal factors",
        },
        right=(_compute_pair_sums,),
        mistakes=(
            Mistake(
                "pairs counted twice",
                "5.2",
                "You count each pair twice, as (i, j) and as (j, i).",
                lambda variant: (_compute_pair_sums(variant, multiplier=2)[0], None),
                lambda variant: (None, _compute_pair_sums(variant, multiplier=2)[1]),
            ),
            Mistake(
                "distances not squared",
                "5.2",
                "You add up the distances themselves. It is their squares that relate to variance.",
                lambda variant: (_sum_distances(variant.sample), None),
            ),
        ),
    ),
)

RATIOS = Task(
    "ratios",
    "Fisher's ratio along two directions",
    points=1,
    section="5.3",
    hints=(
        "Write the ratio once, as a function of a direction, and call it twice.",
        "J(v) = (vᵀm)² / vᵀWv. It is largest at v = W⁻¹m.",
        "A quadratic form, and the best direction:\n\nv @ W @ v\nnp.linalg.solve(W, m)",
    ),
    check=Values(
        {
            "best_ratio": "the largest value of (vᵀm)² / vᵀWv, with W = Σ̂₁ + Σ̂₂",
            "principal_ratio": "the same ratio along the first principal factor of X and Y stacked",
        },
        right=(_compute_fisher_ratios,),
        mistakes=(
            Mistake(
                "weighted W",
                "5.3",
                "Your W has the weights n − k. That changes the size of the ratio, so this task "
                "fixes W = Σ̂₁ + Σ̂₂.",
                lambda variant: (_compute_fisher_ratios(variant, LAB_WEIGHTS[0])[0], None),
            ),
            Mistake(
                "direction from another W",
                "2.4",
                "Nearly: your direction is best for the W with weights n − k, which `discr0` and "
                "`discr1` use. Find the one that is best for this W.",
                lambda variant: (_compute_fisher_ratio(variant, discr0(*variant.pair)[0]), None),
                lambda variant: (_compute_fisher_ratio(variant, discr1(*variant.pair)[0]), None),
            ),
            Mistake(
                "ratio upside down",
                "2.3",
                "Your ratio is upside down: the distance between the centres goes on top.",
                lambda variant: (1 / _compute_fisher_ratios(variant)[0], None),
            ),
        ),
    ),
)

UNITS = Task(
    "units",
    "A change of unit",
    points=1,
    section="5.4",
    hints=(
        "Try it: multiply one column of a sample by 1000 and run each method again.",
        "The covariance matrix changes to DΣ̂D with D diagonal. What happens to the correlations?",
        "Compare before and after:\n\nlabcore.pca(sample).share\n"
        "labcore.pca(sample, standardize=True).share\nlabcore.factor_analysis(sample, "
        "1).uniquenesses",
    ),
    check=Choice(
        "units_choice",
        right=3,
        options=(
            "Rescaling one column stretches the cloud along that axis, and does not just relabel "
            "it. What happens to that variable's variance, and to its part of the total?",
            "Correlation PCA divides each variable by its own standard deviation first, and that "
            "grows by the same factor of 1000.",
            "Right: standardising cancels the unit, and maximum likelihood only rescales that "
            "variable's loadings and unique variance, so its standardised results stay.",
            "Factor analysis is a model, Σ = ΛΛᵀ + Ψ, in which each variable has its own row of Λ "
            "and its own entry of Ψ. Could those absorb the unit?",
        ),
    ),
)

SECOND_AXIS = Task(
    "second_axis",
    "The second axis",
    points=1,
    section="5.5",
    hints=(
        "Project the difference of the centres on each of the two factors of `discr1`.",
        "The form between the centres is B = mmᵀ. How many non-zero eigenvalues can Bv = λWv have?",
        "Look at these two numbers:\n\nc, d = labcore.discr1(X, Y)\nm @ c, m @ d",
    ),
    check=Choice(
        "axis_choice",
        right=2,
        options=(
            "Two centres lie on one line, so mmᵀ has rank 1 and only one eigenvalue is not zero. "
            "Compute `m @ d` to see how much separation is left for a second factor.",
            "Right: d is orthogonal to m, so both centres have the same second coordinate.",
            "The eigenvectors of a pencil are orthogonal in the sense cᵀWd = 0, not cᵀd = 0. "
            "Compute `c @ d` for your samples.",
            "Among the directions left, the regulariser favours the one in which the clouds are "
            "tightest, and total variance never enters `discr1`.",
        ),
    ),
)

THRESHOLD = Task(
    "threshold",
    "The threshold on the projection",
    points=1,
    section="5.6",
    hints=(
        "The rule bᵀx + c > 0 already is a projection and a threshold. Only the scale differs.",
        "Divide the rule by ‖b‖: it reads uᵀx > −c / ‖b‖, with u = b / ‖b‖.",
        "b = (3, 4) and c = −10 give u = (0.6, 0.8) and the threshold 2. The rule itself is:\n\n"
        "labcore.bayes_rule(mu_plus, mu_minus, Sigma, p)",
    ),
    check=Values(
        {"threshold": "the value of uᵀx at which both classes are equally probable"},
        right=(lambda variant: _compute_threshold(variant, variant.population.p),),
        mistakes=(
            Mistake(
                "no prior term",
                "4.2",
                "This is the midpoint of the projected means, which is right only when p = 0.5.",
                lambda variant: _compute_threshold(variant, 0.5),
            ),
            Mistake(
                "prior term reversed",
                "4.2",
                "Your threshold has moved towards the commoner class. It should move towards the "
                "rarer one, and leave that class less room.",
                lambda variant: _compute_threshold(variant, 1 - variant.population.p),
            ),
            Mistake(
                "c taken for a threshold",
                "4.2",
                "The sign is wrong: c changes sign when it moves to the other side of bᵀx + c > 0.",
                lambda variant: -_compute_threshold(variant, variant.population.p),
            ),
        ),
    ),
)

EXERCISE = Exercise(
    "05_control_questions",
    "Control questions",
    (
        SCORES,
        _build_written_task(
            1,
            "Question 1: the formulas of principal components",
            "Follow your own `factor1` line by line.",
            "Five formulas: centring, covariance, the eigenproblem, the scores and the share.",
            "The variance of the scores on a unit vector v is vᵀΣ̂v. What is it when Σ̂v = λv?",
        ),
        DISTANCES,
        _build_written_task(
            2,
            "Question 2: variance and pairwise distances",
            "Divide your two sums, and compare the result with q.",
            "Compare `pair_sum` with n(n − 1) times the trace of Σ̂.",
            "Write xᵢ − xⱼ as (xᵢ − x̄) − (xⱼ − x̄), square it, and sum: the cross terms vanish.",
        ),
        RATIOS,
        _build_written_task(
            3,
            "Question 3: the formulas of discriminant analysis",
            "Say what should be small along c, and what should be large.",
            "Four steps: the two matrices, their ratio, the Lagrange function, the pencil.",
            "The gradient of cᵀBc is 2Bc. Set that of cᵀBc − λ(cᵀWc − 1) to zero.",
        ),
        UNITS,
        _build_written_task(
            4,
            "Question 4: covariance, correlation and factor analysis",
            "Compare the three on units, on what they try to reproduce, and on uniqueness.",
            "PCA only turns the axes. Factor analysis fits a model, Σ = ΛΛᵀ + Ψ.",
            "Replace the loadings Λ by ΛQ for a rotation Q. What happens to ΛΛᵀ?",
        ),
        SECOND_AXIS,
        _build_written_task(
            5,
            "Question 5: discriminant components on a plane",
            "Say how a row becomes a point, then what each axis tells the reader.",
            "A row x is drawn at (cᵀx, dᵀx). The rank of mmᵀ limits what d can do.",
            "Say how `discr1` gets its d, and how `discr0` does, with equal and unequal sizes.",
        ),
        THRESHOLD,
        _build_written_task(
            6,
            "Question 6: from a direction to a rule",
            "A direction turns a vector into a number. What else does a decision need?",
            "Assign +1 when p f₊(x) > (1 − p) f₋(x), for normal densities f₊ and f₋.",
            "Take logarithms. With one Σ for both classes, the terms xᵀΣ⁻¹x cancel.",
        ),
    ),
)
