import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import labcore
from labcore.estimators import LDA, PCA, QDA

pytestmark = pytest.mark.filterwarnings("ignore::labcore.LabcoreWarning")


@pytest.mark.parametrize("estimator", [PCA(), LDA(), LDA(shrinkage="auto"), QDA()], ids=repr)
def test_scikit_learn_conventions(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert results and not failures


def test_grid_search_over_a_pipeline_gives_the_functions_results(penguins):
    X, y = penguins.drop(columns="species"), penguins.species
    grid = {"pca__n_components": [1, 3], "lda__shrinkage": [None, 0.9]}
    search = GridSearchCV(make_pipeline(PCA(standardize=True), LDA()), grid, cv=3).fit(X, y)
    assert search.best_params_["pca__n_components"] == 3
    scores = labcore.pca(X, standardize=True).transform(X)[:, :3]
    model = labcore.lda(scores, y, shrinkage=search.best_params_["lda__shrinkage"])
    np.testing.assert_allclose(search.predict_proba(X), model.predict_proba(scores))
    np.testing.assert_allclose(QDA().fit(X, y).predict_proba(X), labcore.qda(X, y).predict_proba(X))
