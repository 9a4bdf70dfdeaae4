"""Exercise 04: estimate, classify, and judge the classifier honestly."""

from functools import partial

import numpy as np

from labcore.data.variants import Population, Variant
from labcore.stats.gaussian import bayes_rule
from labcore.workbook.checks.diagnosis import Mistake, Solution
from labcore.workbook.checks.expected import UpToScale, expect_shape
from labcore.workbook.checks.function import Case, Function
from labcore.workbook.checks.values import Values
from labcore.workbook.task import Exercise, Task
from labcore.workbook.tasks.cases import generate_sample, generate_spd_matrix
from labcore.workbook.tasks.classifiers import (
    bind_estimators,
    bind_loo_conventions,
    build_rule_mistakes,
    compute_error_rate,
    compute_loo_error,
    estimate_population,
    fit_rule,
    predict_labels,
)

# Leave-one-out misclassifies the first and last rows, which exposes an off-by-one loop. The
# training error is two rows lower, which distinguishes a skipped row from an unremoved one.
SMALL_X = np.array([[5.0, 8], [4, 5], [9, 1], [5, 3], [8, 2], [9, 2], [1, 3], [6, 1], [7, 9]])
SMALL_Y = np.array([-1.0, 1, -1, 1, -1, -1, 1, -1, 1])

RULE_OUTPUTS = {
    "b": "a positive multiple of Σ⁻¹(μ₊ − μ₋)",
    "c": "such that bᵀx + c = 0 exactly where both classes are equally probable, priors included",
}
ACCURACY_DIAGNOSIS = "This is the share of right answers. The error is the share of wrong ones."
NOT_A_FRACTION_DIAGNOSIS = (
    "Give an error as a fraction of the rows, between 0 and 1, not as a count or in per cent."
)


def _build_labelled_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    """Return small, overlapping samples (X, y), on which the training error is strongly biased."""
    cases: list[Case] = [(SMALL_X, SMALL_Y)]
    for plus_count, minus_count, k in ((7, 12, 3), (15, 8, 7), (9, 16, 9)):
        y = rng.permutation(np.repeat([1.0, -1.0], [plus_count, minus_count]))
        cases.append(
            (generate_sample(rng, len(y), k) + rng.uniform(5, 30, k) + 0.3 * y[:, None], y)
        )
    return cases


def _build_population_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    small_case = (np.array([3.0, 2]), np.array([1.0, 1]), np.array([[2.0, 1], [1, 3]]), 0.25)
    random_cases = [
        (*rng.uniform(2, 9, (2, k)), generate_spd_matrix(rng, k), p)
        for k, p in ((3, 0.8), (7, 0.1))
    ]
    return [small_case, tuple(variant.population), *random_cases]


def _build_rule_cases(variant: Variant, rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = [(SMALL_X[:3], np.array([1.0, -1]), 1.5)]
    for n, k in ((30, 3), (45, 6)):
        centre, b = rng.uniform(5, 30, k), rng.standard_normal(k)
        cases.append((generate_sample(rng, n, k) + centre, b, float(-centre @ b)))
    return cases


def _compute_class_covariances(X: np.ndarray, y: np.ndarray, ddof: int) -> np.ndarray:
    return np.array([np.cov(X[y == label].T, ddof=ddof) for label in (1, -1)])


def _build_covariance_solutions(compute_covariance: Solution) -> tuple[Solution, ...]:
    """Return the solutions whose Σ is `compute_covariance(X, y, ddof)`, for `ddof` 0 and 1."""
    return tuple(
        lambda X, y, ddof=ddof: (None, None, compute_covariance(X, y, ddof), None)
        for ddof in (0, 1)
    )


def _expect_variant_rule(variant: Variant, ddof: int) -> UpToScale:
    return UpToScale(fit_rule(*variant.training, ddof))


def _compute_training_error(X: np.ndarray, y: np.ndarray, ddof: int = 0) -> float:
    return compute_error_rate(X, y, fit_rule(X, y, ddof))


def compute_error_estimates(
    variant: Variant, ddof: int = 0, keep_prior: bool = False
) -> tuple[float, ...]:
    """Return the training, leave-one-out and test error rates of the rule for `variant`."""
    X, y = variant.training
    rule = fit_rule(X, y, ddof)
    loo_error = compute_loo_error(X, y, ddof, keep_prior)
    return compute_error_rate(X, y, rule), loo_error, compute_error_rate(*variant.fresh, rule)


def _compute_rounded_rule_errors(
    variant: Variant, scale: float, ddof: int, keep_prior: bool
) -> tuple[float, ...]:
    """Return `compute_error_estimates` for b and c times `scale`, rounded to three decimals."""
    b, c = fit_rule(*variant.training, ddof)
    rule = np.round(scale * b, 3), round(scale * c, 3)
    loo_error = compute_loo_error(*variant.training, ddof, keep_prior)
    training_error = compute_error_rate(*variant.training, rule)
    return training_error, loo_error, compute_error_rate(*variant.fresh, rule)


ESTIMATE = Task(
    "estimate",
    "Estimate the parameters",
    points=2,
    section="4.3",
    hints=(
        "Split the rows by label. Spread is measured about each row's own class mean.",
        "p = N₊ / N, and Σ = (1 / N) ∑ (xᵢ − μ)(xᵢ − μ)ᵀ, where μ is the mean of row i's class.",
        "A comparison makes a mask, and a mask picks rows:\n\nplus = X[y == 1]\n"
        "plus - plus.mean(axis=0)    # its part of the deviations",
    ),
    check=Function(
        "estimate",
        ("X", "y"),
        {
            "mu_plus": "the column means of the rows labelled +1",
            "mu_minus": "the column means of the rows labelled −1",
            "Sigma": "the sum of products of deviations from each class's own mean, over N",
            "p": "the fraction of the rows that are labelled +1",
        },
        _build_labelled_cases,
        right=bind_estimators(estimate_population),
        mistakes=(
            Mistake(
                "classes swapped",
                "4.3",
                "The two means are in the other order: class +1 comes first.",
                lambda X, y: (*estimate_population(X, -y)[:2], None, None),
            ),
            Mistake(
                "labels taken for 0 and 1",
                "4.3",
                "No row is labelled 0, so that mean is NaN. The labels here are +1 and −1.",
                lambda X, y: (None, np.full(X.shape[1], np.nan), None, None),
            ),
            Mistake(
                "total for pooled covariance",
                "4.3",
                "This is the covariance of all the rows about one mean, so it includes the "
                "distance between the classes. Centre each class at its own mean.",
                *_build_covariance_solutions(lambda X, y, ddof: np.cov(X.T, ddof=ddof)),
            ),
            Mistake(
                "classes weighted equally",
                "4.3",
                "You give the two classes' covariances the same weight. Every row should count "
                "equally, so the larger class counts for more.",
                *_build_covariance_solutions(
                    lambda X, y, ddof: _compute_class_covariances(X, y, ddof).mean(axis=0)
                ),
                *_build_covariance_solutions(
                    lambda X, y, ddof: _compute_class_covariances(X, y, ddof).sum(axis=0)
                ),
            ),
            Mistake(
                "divisors mixed",
                "4.3",
                "`np.cov` has already divided by one less than its number of rows. Undo that "
                "division, or form the sums of products yourself, and divide once by N.",
                lambda X, y: (None, None, estimate_population(X, y, ddof=1).Sigma, None),
                *_build_covariance_solutions(
                    lambda X, y, ddof: np.average(
                        _compute_class_covariances(X, y, ddof), 0, [np.sum(y == 1), np.sum(y == -1)]
                    )
                ),
            ),
            Mistake(
                "prior of the wrong class",
                "4.3",
                "p is the fraction of rows labelled +1. Yours is that of class −1, or the mean of "
                "the labels themselves.",
                lambda X, y: (None, None, None, np.mean(y == -1)),
                lambda X, y: (None, None, None, np.mean(y)),
            ),
        ),
    ),
)

RULE = Task(
    "rule",
    "The Bayes rule",
    points=2,
    section="4.2",
    hints=(
        "b says which way to look, and c says where to cut. Only c depends on the prior.",
        "b = 2 Σ⁻¹(μ₊ − μ₋), and c = μ₋ᵀΣ⁻¹μ₋ − μ₊ᵀΣ⁻¹μ₊ − 2 ln((1 − p) / p).",
        "Means 10 and 2, variance 2 and p = 0.5 give b = 8 and c = −48: the threshold is 6. A "
        "quadratic term uᵀΣ⁻¹u is:\n\nu @ np.linalg.solve(Sigma, u)    # and ln is np.log",
    ),
    check=Function(
        "rule",
        ("mu_plus", "mu_minus", "Sigma", "p"),
        RULE_OUTPUTS,
        _build_population_cases,
        right=(lambda *parameters: UpToScale(bayes_rule(*parameters)),),
        mistakes=(
            *build_rule_mistakes(Population),
            Mistake(
                "* for @",
                "0.4",
                "Your b is a matrix, because `*` multiplies entry by entry. A matrix times a "
                "vector is `@`.",
                lambda plus, minus, Sigma, p: (expect_shape(*Sigma.shape), None),
            ),
        ),
    ),
)

CLASSIFY = Task(
    "classify",
    "The classifier",
    points=1,
    section="4.2",
    hints=(
        "One product gives the score of every row at once; no loop is needed.",
        "The label of row x is +1 when bᵀx + c > 0, and −1 otherwise.",
        "`np.where` picks between two values, entry by entry:\n\n"
        "np.where(np.array([3, -2]) > 0, 1, -1)    # [1, -1]",
    ),
    check=Function(
        "classify",
        ("X", "b", "c"),
        {"labels": "+1 for each row x with bᵀx + c > 0, and −1 for each other row"},
        _build_rule_cases,
        right=(predict_labels,),
        mistakes=(
            Mistake(
                "labels 0 and 1",
                "4.2",
                "The split is right, but your labels are 1 and 0, or True and False. They should "
                "be +1 and −1, so that they can be compared with y.",
                lambda X, b, c: (predict_labels(X, b, c) + 1) / 2,
            ),
            Mistake(
                "classes swapped",
                "4.2",
                "Every label is the opposite of the right one. A positive score means class +1.",
                lambda X, b, c: -predict_labels(X, b, c),
            ),
            Mistake(
                "c taken for a threshold",
                "4.2",
                "You compare bᵀx with c, or with 0. In this rule c is added: the threshold on bᵀx "
                "is −c.",
                lambda X, b, c: predict_labels(X, b, -c),
                lambda X, b, c: predict_labels(X, b, 0),
            ),
            Mistake(
                "scores for labels",
                "4.2",
                "These are the scores bᵀx + c. One step remains: turn each sign into a label.",
                lambda X, b, c: X @ b + c,
            ),
            Mistake(
                "* for @",
                "0.4",
                "You have a label for every entry of X, because `*` multiplies entry by entry. One "
                "score for each row needs `@`.",
                lambda X, b, c: expect_shape(*X.shape),
            ),
        ),
    ),
)

VARIANT = Task(
    "variant",
    "The rule for your sample",
    points=1,
    section="4.3",
    hints=(
        "Feed the output of one of your functions into the next.",
        "`estimate(X, y)` gives the four things that `rule` takes, in the same order.",
        "A star spreads a tuple over a function's arguments:\n\nnp.arange(*(2, 5))    # "
        "np.arange(2, 5)",
    ),
    check=Values(
        {
            **RULE_OUTPUTS,
            "b": "a positive multiple of Σ⁻¹(μ₊ − μ₋), with all three estimated from `X` and `y`",
        },
        right=bind_estimators(_expect_variant_rule),
        mistakes=build_rule_mistakes(lambda variant: estimate_population(*variant.training)),
    ),
    depends_on=("estimate", "rule"),
)

LEAVE_ONE_OUT = Task(
    "leave_one_out_error",
    "Leave one out",
    points=2,
    section="4.6",
    hints=(
        "Each row is judged by a rule that has never seen it, so the loop fits N rules.",
        "For each i: estimate without row i, make the rule, classify row i. The error is the "
        "fraction of rows whose label comes out wrong.",
        "The sample without row i, and row i as a table of one row:\n\n"
        "np.delete(X, i, axis=0), np.delete(y, i)\nX[i : i + 1]",
    ),
    check=Function(
        "leave_one_out_error",
        ("X", "y"),
        {"error": "the fraction of rows misclassified by the rule fitted to all the other rows"},
        _build_labelled_cases,
        right=bind_loo_conventions(compute_loo_error),
        mistakes=(
            Mistake(
                "row not left out",
                "4.6",
                "This is the training error: each row helped to fit the rule that judges it. Refit "
                "inside the loop, without that row. `np.delete` returns a new array.",
                *bind_estimators(_compute_training_error),
            ),
            Mistake(
                "accuracy for error",
                "4.6",
                ACCURACY_DIAGNOSIS,
                lambda X, y: 1 - compute_loo_error(X, y),
            ),
            Mistake(
                "row skipped",
                "0.6",
                "You count one error too few. Does the loop reach the first row and the last? "
                "`range(N)` runs from 0 to N − 1.",
                *bind_loo_conventions(
                    lambda X, y, **options: compute_loo_error(X, y, **options) - 1 / len(X)
                ),
            ),
            Mistake(
                "error not a fraction",
                "4.6",
                NOT_A_FRACTION_DIAGNOSIS,
                lambda X, y: len(X) * compute_loo_error(X, y),
                lambda X, y: 100 * compute_loo_error(X, y),
            ),
        ),
    ),
    depends_on=("estimate", "rule", "classify"),
)

ERRORS = Task(
    "errors",
    "Three estimates of the error",
    points=1,
    section="4.6",
    hints=(
        "Two of the three use your b and c as they are, on different rows.",
        "An error is the fraction of rows whose predicted label differs from the true one.",
        "The mean of a mask is the fraction of its entries that are True:\n\n"
        "np.mean(np.array([1, -1, 1, 1]) != np.array([1, 1, 1, 1]))    # 0.25",
    ),
    check=Values(
        {
            "training_error": "the fraction of the rows of `X` that your rule gets wrong",
            "loo_error": "the leave-one-out error on `X` and `y`",
            "fresh_error": "the fraction of the rows of `X_fresh` that the same rule gets wrong",
        },
        right=(
            *bind_loo_conventions(compute_error_estimates),
            *bind_loo_conventions(partial(_compute_rounded_rule_errors, scale=1)),
            *bind_loo_conventions(partial(_compute_rounded_rule_errors, scale=0.5)),
        ),
        mistakes=(
            Mistake(
                "accuracy for error",
                "4.6",
                ACCURACY_DIAGNOSIS,
                lambda variant: (1 - compute_error_estimates(variant)[0], None, None),
            ),
            Mistake(
                "error not a fraction",
                "4.6",
                NOT_A_FRACTION_DIAGNOSIS,
                lambda variant: (100 * compute_error_estimates(variant)[0], None, None),
                lambda variant: (
                    len(variant.training[1]) * compute_error_estimates(variant)[0],
                    None,
                    None,
                ),
            ),
            Mistake(
                "refitted on the test rows",
                "4.6",
                "You fitted a new rule to the fresh rows, so they no longer test anything. Keep "
                "the b and c that came from `X` and `y`.",
                lambda variant: (None, None, _compute_training_error(*variant.fresh)),
            ),
        ),
    ),
    depends_on=("variant", "leave_one_out_error"),
)

CONCLUSION = Task(
    "conclusion",
    "Conclusion on the classifier",
    points=2,
    section="4.6",
    hints=(
        "Which of your estimates could you have made without fresh data, and which would you "
        "quote?",
        "An error e measured on n rows is uncertain by about √(e (1 − e) / n).",
        "With e = 0.15 that is 0.046 for 60 rows and 0.005 for 5000. Are your differences larger?",
    ),
)

EXERCISE = Exercise(
    "04_classification",
    "Classification",
    (ESTIMATE, RULE, CLASSIFY, VARIANT, LEAVE_ONE_OUT, ERRORS, CONCLUSION),
)
