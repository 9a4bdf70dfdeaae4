"""Each kind of problem is solved by the library, on samples with the problem's moments."""

from random import Random

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import labcore
from labcore.rendering.markup import render_markdown
from labcore.workbook.practice.generator import GENERATORS


def build_sample(covariance, mean=0, n=12):
    """Return `n` rows whose sample mean and covariance are exactly the given ones."""
    noise = np.random.default_rng(0).normal(size=(n, len(covariance)))
    basis = np.linalg.qr(noise - noise.mean(axis=0)).Q * np.sqrt(n - 1)
    return mean + basis @ np.linalg.cholesky(covariance).T


def solve_axes(S):
    model = labcore.pca(build_sample(S))
    return *model.variances, model.directions[:, 0]


def solve_plane(n, eigenvalues):
    distances = pdist(build_sample(np.diag(eigenvalues), n=n))
    return [np.sum(pdist(labcore.mds(distances).coordinates) ** 2)]


def solve_correlation(S, factor):
    X = build_sample(S) * [factor, 1]
    return np.corrcoef(X.T)[0, 1], labcore.pca(X, standardize=True).share[0]


def solve_factor(S):
    model = labcore.factor_analysis(build_sample(S), 1)
    return abs(model.loadings[0, 0]) * np.sqrt(S[0, 0]), model.uniquenesses[0] * S[0, 0]


def solve_direction(W, mean_x, mean_y):
    X, Y = build_sample(W, mean_x), build_sample(W, mean_y)
    model = labcore.lda(np.vstack([X, Y]), np.repeat([0, 1], len(X)))
    return labcore.discr1(X, Y)[0], model.mahalanobis**2


def solve_second_axis(W, m):
    d = labcore.discr1(build_sample(W), build_sample(W, m))[1]
    return d, d @ m


def solve_threshold(means, variance, counts):
    b, c = labcore.bayes_rule(*means, int(variance), counts[0] / counts.sum())
    return [np.squeeze(-c / b)]


def solve_rule(Sigma, mu_plus, mu_minus, x):
    b, c = labcore.bayes_rule(mu_plus, mu_minus, Sigma)
    return (b @ x + c) / 2, np.sign(b @ x + c)


SOLVERS = {
    "share": lambda eigenvalues: [labcore.factor1(build_sample(np.diag(eigenvalues)))[2]],
    "axes": solve_axes,
    "distances": lambda points: [labcore.pca(points).variances.sum(), np.sum(pdist(points) ** 2)],
    "plane": solve_plane,
    "correlation": solve_correlation,
    "factor": solve_factor,
    "direction": solve_direction,
    "second_axis": solve_second_axis,
    "threshold": solve_threshold,
    "rule": solve_rule,
}


@pytest.mark.parametrize("generate", [g for kinds in GENERATORS.values() for g in kinds])
def test_the_library_gives_each_answer(generate):
    problems = [generate(Random(seed)) for seed in range(25)]
    for problem in problems:
        data = {name: np.array(value) for name, value in problem.data.items()}
        assert all(value.dtype.kind == "i" for value in data.values())
        actual = SOLVERS[problem.statement.id](**data)
        for value, expected in zip(actual, problem.answers.values(), strict=True):
            if isinstance(expected, tuple):
                assert abs(value @ expected) == pytest.approx(np.linalg.norm(expected))
            else:
                assert value == pytest.approx(expected, abs=1e-3)
    assert len({str(problem.statement) for problem in problems}) >= 20
    html = render_markdown(f"{problems[0].statement}\n\n{problems[0].solution}")
    assert "<math" in html and "$" not in html


def test_practice_shows_the_problem_and_withholds_the_solution(capsys):
    rehearsal = labcore.practice(3, seed=1)
    problem, output = rehearsal._problem, capsys.readouterr().out
    assert str(problem.statement) in output and str(problem.solution) not in output
    rehearsal.show_solution()
    assert str(problem.solution) in capsys.readouterr().out


def test_a_seed_repeats_a_problem():
    rehearsals = [labcore.practice() for _ in range(5)]
    assert len(set(map(repr, rehearsals))) > 1
    assert all(repr(labcore.practice(r.question, r.seed)) == repr(r) for r in rehearsals)


def test_check_accepts_equivalent_answers_and_no_others():
    rehearsal = labcore.practice(3, seed=1)
    c, J = np.array(rehearsal._problem.answers["c"]), rehearsal._problem.answers["J"]
    assert rehearsal.check(-3 * c[:, None], J)
    assert rehearsal.check(J=f"{2 * J}/2", c=(c / np.linalg.norm(c)).round(2))
    assert rehearsal.check(list(map(str, c)), f"{100 * J},0 %")
    for direction in ([0, 0], [-c[1], c[0]], [np.nan, 1], [np.inf, 1]):
        assert rehearsal.check(direction, J + 0.02).results == {"c": False, "J": False}
    partial = rehearsal.check(c=[..., ...], J=J)
    assert not partial and partial.results == {"J": True}


@pytest.mark.parametrize(
    "answers", [{"c": 1}, {"c": [1, 2, 3]}, {"J": "many"}, {"J": "1/0"}, {"J": [1, 2]}, {"q": 1}]
)
def test_a_malformed_answer_is_refused(answers):
    with pytest.raises(ValueError, match=r"^[cJ]=|problem\.check"):
        labcore.practice(3).check(**answers)


@pytest.mark.parametrize("question", [0, 7, "3", [1]])
def test_an_unknown_question_is_refused(question):
    with pytest.raises(ValueError, match="question="):
        labcore.practice(question)
