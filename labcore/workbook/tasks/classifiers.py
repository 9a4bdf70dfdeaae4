"""Right and mistaken Gaussian classifiers, for the tasks of exercises 04 and 05."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from labcore.data.variants import Population
from labcore.stats.gaussian import bayes_rule
from labcore.workbook.checks.diagnosis import Mistake, Solution
from labcore.workbook.checks.expected import UpToScale

type Rule = tuple[np.ndarray, float]  # b and c of the classifier bᵀx + c > 0


def estimate_population(X: np.ndarray, y: np.ndarray, ddof: int = 0) -> Population:
    """Return the class means, pooled covariance and prior of class +1.

    Args:
        X: The sample, of shape (N, k).
        y: The labels +1 and −1, of shape (N,).
        ddof: The covariance's divisor is N − `ddof`: 0 for maximum likelihood, 2 for no bias.
    """
    mu_plus, mu_minus = X[y == 1].mean(axis=0), X[y == -1].mean(axis=0)
    residuals = X - np.where((y == 1)[:, None], mu_plus, mu_minus)
    return Population(mu_plus, mu_minus, residuals.T @ residuals / (len(X) - ddof), np.mean(y == 1))


def predict_labels(X: np.ndarray, b: np.ndarray, c: float) -> np.ndarray:
    """Return +1 for each row x of `X` with bᵀx + c > 0, and −1 for each other row."""
    return np.where(X @ b + c > 0, 1, -1)


def compute_error_rate(X: np.ndarray, y: np.ndarray, rule: Rule) -> float:
    """Return the fraction of the rows of `X` whose label under `rule` differs from `y`."""
    return float(np.mean(predict_labels(X, *rule) != y))


def fit_rule(X: np.ndarray, y: np.ndarray, ddof: int = 0) -> Rule:
    """Return the Bayes rule of `estimate_population(X, y, ddof)`."""
    return bayes_rule(*estimate_population(X, y, ddof))


def compute_loo_error(
    X: np.ndarray, y: np.ndarray, ddof: int = 0, keep_prior: bool = False
) -> float:
    """Return the leave-one-out error rate, for the arguments of `estimate_population`.

    With `keep_prior`, every fit uses the prior of the whole sample.
    """
    # Row i of each array belongs to the fit without row i.
    is_retained = 1 - np.eye(len(X))
    is_plus, is_minus = is_retained * (y == 1), is_retained * (y == -1)
    plus, minus = (rows @ X / rows.sum(axis=1)[:, None] for rows in (is_plus, is_minus))
    residuals = is_plus[..., None] * (X - plus[:, None]) + is_minus[..., None] * (
        X - minus[:, None]
    )
    Sigma = residuals.mT @ residuals / (len(X) - 1 - ddof)
    direction = np.linalg.solve(Sigma, (plus - minus)[..., None])[..., 0]
    p = np.mean(y == 1) if keep_prior else is_plus.sum(axis=1) / (len(X) - 1)
    log_odds = np.vecdot(direction, X - (plus + minus) / 2) + np.log(p / (1 - p))
    return float(np.mean(np.sign(log_odds) != y))


def bind_estimators(solution: Solution) -> tuple[Solution, ...]:
    """Return `solution` with `ddof` bound to each acceptable value."""
    return tuple(partial(solution, ddof=ddof) for ddof in (0, 2))


def bind_loo_conventions(solution: Solution) -> tuple[Solution, ...]:
    """Return `solution` with `ddof` and `keep_prior` bound to each acceptable pair of values."""
    pairs = product((0, 2), (False, True))
    return tuple(partial(solution, ddof=ddof, keep_prior=keep_prior) for ddof, keep_prior in pairs)


def build_rule_mistakes(get_population: Callable[..., Population]) -> tuple[Mistake, ...]:
    """Return the mistakes in (b, c) for the classes that `get_population(*inputs)` describes."""

    def build_mistake(name: str, message: str, *rules: Callable[..., Rule]) -> Mistake:
        solutions = (lambda *x, rule=rule: UpToScale(rule(*get_population(*x))) for rule in rules)
        return Mistake(name, "4.2", message, *solutions)

    def scale_prior_term(factor: float) -> Callable[..., Rule]:
        def compute_rule(plus: np.ndarray, minus: np.ndarray, Sigma: np.ndarray, p: float) -> Rule:
            b, c = bayes_rule(plus, minus, Sigma, 0.5)
            return b, c - factor * 2 * np.log((1 - p) / p)

        return compute_rule

    def scale_rule(b_factor: float, c_factor: float) -> Callable[..., Rule]:
        return lambda *parameters: (
            b_factor * (rule := bayes_rule(*parameters))[0],
            c_factor * rule[1],
        )

    def replace_inverse(inverse: Callable[[np.ndarray], np.ndarray]) -> Callable[..., Rule]:
        return lambda plus, minus, Sigma, p: (inverse(Sigma) @ (plus - minus), None)  # type: ignore[return-value]

    return (
        build_mistake(
            "no prior term",
            "This is the rule for equally likely classes. c also needs the term in p, which moves "
            "the boundary towards the rarer class.",
            scale_prior_term(0),
        ),
        build_mistake(
            "prior term reversed",
            "The term in p has the wrong sign, so your rule favours the rarer class. A larger p "
            "must make c larger.",
            scale_prior_term(-1),
        ),
        build_mistake(
            "prior term out of scale",
            "The term in p has the wrong size. It is a natural logarithm, `np.log`, and it is "
            "doubled along with the rest of the rule.",
            *map(scale_prior_term, (0.5, 2, 1 / np.log(10))),
        ),
        build_mistake(
            "misprint in c",
            "Your two quadratic terms cancel, as they do in the article's misprint, which has μ₋ "
            "in both. One of them belongs to μ₊.",
            lambda *parameters: (
                bayes_rule(*parameters)[0],
                -2 * np.log((1 - parameters[3]) / parameters[3]),
            ),
        ),
        build_mistake(
            "b and c on different scales",
            "b and c disagree by a factor of 2. You may scale the rule, but only both parts at "
            "once.",
            scale_rule(1, 2),
            scale_rule(2, 1),
        ),
        build_mistake(
            "classes swapped",
            "Your b points towards class −1. It must point from μ₋ to μ₊.",
            replace_inverse(lambda Sigma: -np.linalg.inv(Sigma)),
        ),
        build_mistake(
            "Σ not inverted",
            "b needs the inverse matrix Σ⁻¹, and neither Σ itself nor `1 / Sigma` is that. Use "
            "`np.linalg.solve`.",
            replace_inverse(lambda Sigma: Sigma),
            replace_inverse(lambda Sigma: 1 / Sigma),
        ),
        build_mistake(
            "mean difference without W⁻¹",
            "Your b simply joins the two means. That is best only for round clouds: Σ⁻¹ has to "
            "turn it.",
            replace_inverse(lambda Sigma: np.eye(len(Sigma))),
        ),
    )
