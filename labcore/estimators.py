"""`pca`, `lda` and `qda` as scikit-learn estimators, for `Pipeline` and `GridSearchCV`.

Each keeps labcore's own result in `result_`. This is the only module that needs scikit-learn.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from labcore.locale import format_text
from labcore.stats import linear, principal, quadratic
from labcore.stats.classifier import Classifier
from labcore.stats.inputs import Array, TableLike
from labcore.stats.options import as_count
from labcore.stats.priors import PriorsLike
from labcore.stats.shrinkage import ShrinkageLike

try:
    from sklearn import base
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    error.add_note(format_text("labcore.estimators needs scikit-learn: pip install scikit-learn"))
    raise


class _Projection(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin):
    n_components: int | None
    result_: principal.PCA | linear.LDA

    def _select_components(self, shares: Array) -> None:
        count = len(shares)
        if self.n_components is not None:
            count = as_count(self.n_components, "n_components")
        if count > len(shares):
            raise ValueError(
                format_text(
                    "n_components={count} must be at most {maximum} for these data.",
                    count=count,
                    maximum=len(shares),
                )
            )
        self.n_components_ = self._n_features_out = count
        self.explained_variance_ratio_ = shares[:count]

    def transform(self, X: TableLike) -> Array:
        """Return the scores of `X` (n, k), shape (n, `n_components_`)."""
        rows = _validate_rows(self, X)
        return self.result_.transform(rows)[:, : self.n_components_]


class _Classifier(base.ClassifierMixin):
    result_: Classifier

    def _validate_training_data(self, X: TableLike, y: ArrayLike) -> tuple[Array, np.ndarray]:
        rows, labels = validate_data(self, X, y, ensure_min_samples=2)
        is_object = labels.dtype == object  # to sort all of them would take ten times the fit
        check_classification_targets(labels[:1000] if is_object else labels)
        self.classes_ = np.unique(np.fromiter(set(labels), object) if is_object else labels)
        return rows, labels

    def predict(self, X: TableLike) -> np.ndarray:
        """Return the most probable class of each row of `X` (n, k), shape (n,)."""
        rows = _validate_rows(self, X)
        return self.result_.predict(rows).astype(self.classes_.dtype)

    def predict_proba(self, X: TableLike) -> Array:
        """Return the posteriors of `X` (n, k), shape (n, g), in the order of `classes_`."""
        rows = _validate_rows(self, X)
        return self.result_.predict_proba(rows)


def _validate_rows(estimator: object, X: TableLike) -> Array:
    check_is_fitted(estimator, "result_")
    return validate_data(estimator, X, reset=False)


class PCA(_Projection, base.BaseEstimator):
    """`labcore.pca`, keeping the first `n_components` components (default: all)."""

    def __init__(self, n_components: int | None = None, *, standardize: bool = False) -> None:
        self.n_components, self.standardize = n_components, standardize

    def fit(self, X: TableLike, y: object = None) -> Self:
        """Fit to `X` (n, k). `y` is ignored."""
        result = principal.pca(validate_data(self, X, ensure_min_samples=2), self.standardize)
        self._select_components(result.share)
        self.result_, self.mean_ = result, result.mean
        self.components_ = result.directions.T[: self.n_components_]
        self.explained_variance_ = result.variances[: self.n_components_]
        return self


class LDA(_Classifier, _Projection, base.BaseEstimator):
    """`labcore.lda`. `transform` keeps the first `n_components` discriminants (default: all)."""

    result_: linear.LDA

    def __init__(
        self,
        n_components: int | None = None,
        *,
        priors: PriorsLike | None = None,
        estimator: str = "unbiased",
        shrinkage: ShrinkageLike = None,
    ) -> None:
        self.n_components, self.priors = n_components, priors
        self.estimator, self.shrinkage = estimator, shrinkage

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Fit to `X` (n, k) and the labels `y` (n,)."""
        rows, labels = self._validate_training_data(X, y)
        result = linear.lda(rows, labels, self.priors, self.estimator, self.shrinkage)
        self._select_components(result.share)
        self.result_, self.priors_, self.means_ = result, result.priors, result.means
        self.scalings_ = result.scaling
        return self


class QDA(_Classifier, base.BaseEstimator):
    """`labcore.qda`."""

    def __init__(self, *, priors: PriorsLike | None = None, estimator: str = "unbiased") -> None:
        self.priors, self.estimator = priors, estimator

    def fit(self, X: TableLike, y: ArrayLike) -> Self:
        """Fit to `X` (n, k) and the labels `y` (n,)."""
        rows, labels = self._validate_training_data(X, y)
        result = quadratic.qda(rows, labels, self.priors, self.estimator)
        self.result_, self.priors_, self.means_ = result, result.priors, result.means
        return self
