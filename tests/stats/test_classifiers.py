"""LDA, QDA and their statistics, against R, scikit-learn and closed forms."""

import numpy as np
import pytest
from scipy import stats
from sklearn import discriminant_analysis, metrics
from stats.cases import (
    R,
    assert_close,
    assert_close_up_to_sign,
    generate_samples,
    load_reference_data,
)

from labcore import (
    LabcoreWarning,
    bayes_error,
    bayes_rule,
    box_m,
    confusion_matrix,
    discr1,
    lda,
    leave_one_out,
    qda,
    roc_curve,
)

FIT_FUNCTIONS = {"lda": lda, "qda": qda}
IRIS, SPECIES = load_reference_data("iris")


def compute_refitted_posterior(X, y, method, rows):
    priors = FIT_FUNCTIONS[method](X, y).priors
    models = (FIT_FUNCTIONS[method](np.delete(X, i, axis=0), np.delete(y, i), priors) for i in rows)
    return np.vstack([model.predict_proba(X[[i]]) for model, i in zip(models, rows, strict=True)])


@pytest.mark.parametrize("key", ["lda", "lda_given_priors", "qda"])
@pytest.mark.parametrize("name", R)
def test_matches_r(name, key):
    (X, y), expected, method = load_reference_data(name), R[name][key], key[:3]
    priors = expected["priors"] if key == "lda_given_priors" else None
    model = FIT_FUNCTIONS[method](X, y, priors)
    assert model.classes.tolist() == R[name]["classes"]
    assert_close(model.priors, expected["priors"])
    assert_close(
        np.log(model.predict_proba(X) + 1e-300), np.log(np.add(expected["posterior"], 1e-300))
    )
    result = leave_one_out(X, y, method, priors)
    assert_close(result.posterior, expected["loo_posterior"])
    predicted = model.classes[np.argmax(expected["loo_posterior"], axis=1)]
    assert result.predicted.tolist() == predicted.tolist()
    assert_close(result.error, np.mean(predicted != y))
    assert_close(result.confusion, metrics.confusion_matrix(y, predicted))
    if method == "lda":
        assert_close(model.means, expected["means"])
        assert_close(model.share, expected["share"])
        assert_close_up_to_sign(model.scaling, expected["scaling"])
        assert_close(model.transform(X), (X - model.priors @ model.means) @ model.scaling)


@pytest.mark.parametrize("name", R)
def test_maximum_likelihood_estimates(name):
    X, y = load_reference_data(name)
    assert_close(lda(X, y, estimator="mle").predict_proba(X), R[name]["lda_mle"]["posterior"])
    reference_model = discriminant_analysis.QuadraticDiscriminantAnalysis().fit(X, y)
    assert_close(qda(X, y, estimator="mle").predict_proba(X), reference_model.predict_proba(X))


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda X: X[:, ::2]])
@pytest.mark.parametrize("shuffle", [False, True])
def test_blockwise_estimates_match_numpy(layout, shuffle):
    X, y = np.vstack(generate_samples(0, 65_530, 30_000, 4)), np.repeat([0, 1], [65_530, 30_000])
    y[[5, 7, 8, 11, 13, 70_001]] = 2  # too rare to occur in the strided subsample of the labels
    order = np.random.default_rng(0).permutation(len(y)) if shuffle else slice(None)
    X, y = layout(X[order]), y[order]
    covariances = np.array([np.cov(X[y == j].T) for j in range(3)])
    assert_close(qda(X, y).covariances, covariances, 1e-12)
    model = lda(X, y)
    assert_close(model.means, [X[y == j].mean(axis=0) for j in range(3)], 1e-12)
    assert_close(model.covariance, np.average(covariances, 0, np.bincount(y) - 1), 1e-12)
    assert_close(
        model.standardized_scaling, model.scaling * np.sqrt(model.covariance.diagonal())[:, None]
    )
    assert_close(model.predict_proba(X)[-3:], model.predict_proba(X[-3:]))
    assert_close(
        leave_one_out(X, y).posterior[-1:], compute_refitted_posterior(X, y, "lda", [len(y) - 1])
    )


def test_two_class_rule_matches_closed_form():
    X, Y = generate_samples(0, 30, 30, 3)
    Z, y = np.vstack([Y, X]), np.repeat([+1, -1], 30)
    model = lda(Z, y, priors={+1: 0.2, -1: 0.8})
    b, c = model.rule
    posterior = model.predict_proba(Z)
    assert_close(Z @ b + c, 2 * np.log(posterior[:, 1] / posterior[:, 0]))
    assert (model.predict(Z) == np.sign(Z @ b + c)).all()
    for direction in b, model.scaling[:, 0]:
        assert_close(direction / np.linalg.norm(direction), discr1(X, Y)[0])
    m, S = Y.mean(axis=0) - X.mean(axis=0), (np.cov(X.T) + np.cov(Y.T)) / 2
    assert_close(model.mahalanobis**2, m @ np.linalg.solve(S, m))
    deviation = np.sqrt(b @ S @ b)
    error_rates = stats.norm.cdf(
        np.array([-(b @ Y.mean(axis=0) + c), b @ X.mean(axis=0) + c]) / deviation
    )
    assert_close(model.theoretical_error, error_rates @ [0.2, 0.8])
    for attribute in "rule", "mahalanobis", "theoretical_error":
        with pytest.raises(ValueError, match=f"{attribute} is defined for two classes"):
            getattr(lda(IRIS, SPECIES), attribute)


def test_bayes_rule_matches_published_values():
    population = [6, 6], [2, 2], [[1.5, 0.3], [0.3, 1.5]], 0.4
    assert_close(np.hstack(bayes_rule(*population)), [4.444, 4.444, -36.366], 5e-4)
    assert_close(bayes_error(*population), 0.0171, 5e-5)
    assert bayes_error(1, 1, 1, 0.3) == 0.3
    with pytest.raises(ValueError, match="singular"):
        bayes_rule([0, 0], [1, 1], np.ones((2, 2)))
    with pytest.raises(ValueError, match="between 0 and 1"):
        bayes_error(0, 1, 1, p=1)
    with pytest.raises(ValueError, match="differ in length"):
        bayes_rule([0, 0], 1, np.eye(2))


@pytest.mark.parametrize(
    "y, expected",  # summary(manova(...), test="Wilks") in R 4.5.3
    [
        (SPECIES, [0.0234386306508782, 199.145343540085, 8, 288, 1.36500583258935e-112]),
        (
            np.arange(150) % 5,
            [0.90919822362255, 0.859391317114539, 16, 434.454791947413, 0.617037731522657],
        ),
    ],
)
def test_wilks_matches_r(y, expected):
    g = len(set(y))
    priors = np.arange(1, g + 1) / (g * (g + 1) / 2)
    for model in lda(IRIS, y), lda(IRIS, y, priors, "mle"):
        test = model.wilks
        np.testing.assert_allclose(
            [test.statistic, test.f, *test.dof, test.p_value], expected, 1e-9
        )


def test_univariate_tests_equal_anova_and_bartlett():
    x, y = IRIS[:130, 1], SPECIES[:130]
    groups = [x[y == label] for label in np.unique(y)]
    assert_close(lda(x, y).wilks.p_value / stats.f_oneway(*groups).pvalue, 1)
    test = box_m(x, y)
    assert_close(
        test.statistic / (2 - test.chi2 / test.statistic), stats.bartlett(*groups).statistic
    )


def test_box_m_matches_closed_form():
    covariances = [np.cov(part.T) for part in np.split(IRIS, 3)]
    M = 49 * np.log(np.linalg.det(np.mean(covariances, 0)) / np.linalg.det(covariances)).sum()
    corrected = M * (1 - 43 * 4 / (6 * 5 * 147))  # (2k² + 3k − 1)(g + 1) / 6(k + 1)(N − g)
    test = box_m(IRIS, SPECIES)
    assert_close([test.statistic, test.chi2, test.dof], [M, corrected, 20])
    assert_close(test.p_value / stats.chi2.sf(corrected, 20), 1)


@pytest.mark.parametrize("method", FIT_FUNCTIONS)
@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("outlier", [0, 50, 1e7])
def test_leave_one_out_equals_refitting(method, k, outlier):
    X, y = np.vstack(generate_samples(k, 12, 19, k)), np.repeat([0, 1, 2], [12, 13, 6])
    X[3, 0] += outlier
    assert_close(
        leave_one_out(X, y, method).posterior, compute_refitted_posterior(X, y, method, range(31))
    )


@pytest.mark.filterwarnings("ignore::labcore.LabcoreWarning")
def test_leave_one_out_refits_when_a_column_varies_in_one_row():
    X = np.c_[IRIS, np.arange(150) == 70]
    assert_close(
        leave_one_out(X, SPECIES).posterior[68:73],
        compute_refitted_posterior(X, SPECIES, "lda", range(68, 73)),
    )
    X[:50, 4], X[100:, 4] = IRIS[:50, 0] ** 2, IRIS[100:, 0] ** 2
    with pytest.raises(ValueError, match="Without row 70.*'versicolor'.*'x5'"):
        leave_one_out(X, SPECIES, "qda")


def test_leave_one_out_with_few_rows():
    assert leave_one_out([0, 1, 10, 12], list("aabb")).error == 0
    with pytest.raises(ValueError, match="'a' has too few rows.*at least 3"):
        leave_one_out([0, 1, 10, 12], list("aabb"), "qda")
    with pytest.raises(ValueError, match="too few rows to leave one out"):
        leave_one_out([[0, 0], [1, 0], [5, 5], [5, 6]], list("aabb"))


def test_confusion_matrix_lists_a_class_that_is_only_predicted():
    result = confusion_matrix(list("bbcc"), list("abcb"))
    assert result.classes.tolist() == list("abc") and result.error == 0.5
    assert result.counts.tolist() == [[0, 0, 0], [1, 1, 0], [0, 1, 1]]
    with pytest.raises(ValueError, match="differ only in type"):
        confusion_matrix([0, 1], ["0", "1"])
    with pytest.raises(ValueError, match="2 labels and predicted has 1"):
        confusion_matrix([0, 1], [0])


def test_roc_with_tied_scores_matches_scikit_learn():
    true, score = SPECIES[50:], IRIS[50:, 0]
    curve = roc_curve(true, score)
    expected = metrics.roc_curve(true == "virginica", score, drop_intermediate=False)
    assert_close([curve.false_positive_rate, curve.true_positive_rate, curve.thresholds], expected)
    assert_close(curve.area, stats.mannwhitneyu(score[50:], score[:50]).statistic / 2500)
    with pytest.raises(ValueError, match="needs two classes"):
        roc_curve(SPECIES, IRIS[:, 0])
    with pytest.raises(ValueError, match=r"posterior\[:, 1\]"):
        roc_curve(true, IRIS[50:, :2])


def test_warnings_point_at_the_callers_line():
    with pytest.warns(LabcoreWarning) as records:
        leave_one_out(np.c_[IRIS, IRIS[:, 0], [1] * 150], SPECIES)
    assert [warning.filename for warning in records] == [__file__] * 2
