import numpy as np
import pytest

import labcore
from labcore import plots


def test_plots_draw_the_chosen_pair_of_components(penguins):
    X = penguins.drop(columns="species")
    for plot, fit, prefix, pair in [
        (plots.biplot, labcore.pca(X, standardize=True), "PC", (4, 2)),
        (plots.discriminant_plane, labcore.lda(penguins, "species"), "LD", (2, 1)),
        (plots.decision_regions, labcore.lda(penguins, "species"), "LD", (2, 1)),
    ]:
        ax = plot(fit, penguins, "species", components=pair)
        assert [ax.get_xlabel()[:3], ax.get_ylabel()[:3]] == [f"{prefix}{j}" for j in pair]
        expected = fit.transform(X[penguins.species == "Adelie"])[:, np.subtract(pair, 1)]
        drawn = [line.get_xydata() for line in ax.lines] + [c.get_offsets() for c in ax.collections]
        assert any(p.shape == expected.shape and np.allclose(p, expected) for p in drawn)
        for invalid in [(0, 1), (1, 1), (1, 9), 2, (1, 2, 3)]:
            with pytest.raises(ValueError, match="components="):
                plot(fit, penguins, "species", components=invalid)
