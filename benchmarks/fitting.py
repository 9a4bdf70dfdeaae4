"""Benchmark labcore against scikit-learn, and print Markdown tables of results and targets.

    python benchmarks/fitting.py                  # everything
    python benchmarks/fitting.py pca qda          # only these benchmarks
    python benchmarks/fitting.py --max-rows 1000  # only the small shapes

Both libraries are called through their public functions, input checks included, alternately, and
the minimum time of each is reported. The exit status is 1 if any target is missed.
"""

import argparse
import io
import os
import platform
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import sklearn
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as QDA
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.manifold import ClassicalMDS
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale

import labcore
from labcore import estimators

SMALL_SHAPES = [(150, 4), (400, 8), (1000, 10)]
LARGE_SHAPES = [(100_000, 10), (100_000, 50), (1_000_000, 30), (100_000, 300)]
SHAPES = {
    "lda": SMALL_SHAPES + LARGE_SHAPES,
    "qda": SMALL_SHAPES + LARGE_SHAPES,
    "pca": [*SMALL_SHAPES, *LARGE_SHAPES, (200, 20_000)],
    "shrinkage": [(150, 4), (200, 2000), (100_000, 50)],
    "mds": [(100, 10), (3000, 10)],
    "plots": [(150, 2), (100_000, 2)],
    "ports": [(150, 4), (100_000, 10)],
    "transform": [(150, 4), (100_000, 50)],
    "metrics": [(150, 2), (100_000, 2)],
    "predict_proba": SMALL_SHAPES + LARGE_SHAPES,
    "leave_one_out": [(500, 10)],
    "factor_analysis": [(50_000, 12), (50_000, 30)],
}
CLASSES = np.array(["first", "second", "third"], dtype=object)
FACTOR_COUNT = 3


class Comparison(NamedTuple):
    """A labcore call and its baselines: scikit-learn calls, each with a target speedup."""

    operation: str
    labcore_call: Callable
    baselines: dict[str, tuple[list[Callable], float]]


def simulate_data(n, k):
    """Return X (n, k) and y (n,): three classes with three common factors and non-zero means."""
    rng = np.random.default_rng(0)
    y = rng.integers(len(CLASSES), size=n)
    X = rng.standard_normal((n, k))
    X += rng.standard_normal((n, FACTOR_COUNT)) @ rng.standard_normal((FACTOR_COUNT, k))
    X += rng.normal(5, 0.3, (len(CLASSES), k))[y]
    return X, y


def render_plot(draw):
    figure = Figure()
    draw(figure.subplots())
    figure.savefig(io.BytesIO(), format="raw")


def build_plot_comparisons(X, y) -> Iterator[Comparison]:
    """Compare each plot, rendered, with scikit-learn's display or a scatter of its scores."""
    plots, (_, codes) = labcore.plots, np.unique(y, return_inverse=True)
    model, peer, components, peer_components = (
        labcore.lda(X, y),
        LDA().fit(X, y),
        labcore.pca(X),
        PCA().fit(X),
    )
    is_first, scores, predicted = codes == 0, model.predict_proba(X)[:, 0], model.predict(X)

    two_classes = labcore.lda(X, is_first)

    def draw_regions(ax):
        DecisionBoundaryDisplay.from_estimator(
            peer, X, grid_resolution=200, response_method="predict", ax=ax
        )
        ax.scatter(*np.asarray(X).T, c=codes)

    def draw_histograms(ax):
        first_scores = peer.transform(X)[:, 0]
        ax.hist([first_scores[codes == code] for code in range(3)], 30, histtype="stepfilled")

    def draw_samples(ax):
        for sample in samples:
            ax.scatter(*np.asarray(sample).T)

    samples = X[is_first], X[~is_first]
    pairs = {
        "scree": (
            lambda ax: plots.scree(components, ax=ax),
            lambda ax: ax.bar(["PC1", "PC2"], peer_components.explained_variance_ratio_),
        ),
        "projection_histograms": (
            lambda ax: plots.projection_histograms(model, X, y, ax),
            draw_histograms,
        ),
        "clouds": (lambda ax: plots.clouds(*samples, ax), draw_samples),
        "plane": (lambda ax: plots.plane(*samples, [1, 0], [0, 1], ax=ax), draw_samples),
        "outcomes": (
            lambda ax: plots.outcomes(two_classes, X, is_first, ax),
            draw_samples,
        ),
        "decision_regions": (lambda ax: plots.decision_regions(model, X, y, ax), draw_regions),
        "discriminant_plane": (
            lambda ax: plots.discriminant_plane(model, X, y, ax),
            lambda ax: ax.scatter(*peer.transform(X).T, c=codes),
        ),
        "biplot": (
            lambda ax: plots.biplot(components, X, y, ax),
            lambda ax: ax.scatter(*peer_components.transform(X).T, c=codes),
        ),
        "roc": (
            lambda ax: plots.roc(labcore.roc_curve(is_first, scores), ax=ax),
            lambda ax: metrics.RocCurveDisplay.from_predictions(is_first, scores, ax=ax),
        ),
        "confusion": (
            lambda ax: plots.confusion(labcore.confusion_matrix(y, predicted), ax=ax),
            lambda ax: metrics.ConfusionMatrixDisplay.from_predictions(y, predicted, ax=ax),
        ),
    }
    for name, (draw, draw_peer) in pairs.items():
        baselines = {"display or scatter": ([partial(render_plot, draw_peer)], 1)}
        yield Comparison(f"plots.{name}", partial(render_plot, draw), baselines)


def build_port_comparisons(X, y) -> Iterator[Comparison]:
    """Compare the lab's routines and the estimator classes with their nearest equivalents."""
    is_first = np.asarray(y == y[0])
    samples, (n, k), rng = (X[is_first], X[~is_first]), X.shape, np.random.default_rng(0)
    mean, covariance = np.zeros(k), np.cov(X.T)
    pairs = {
        "factor1": (partial(labcore.factor1, X), partial(PCA(2).fit, X)),
        "discr0": (partial(labcore.discr0, *samples), partial(LDA().fit, X, is_first)),
        "discr1": (partial(labcore.discr1, *samples), partial(LDA().fit, X, is_first)),
        "modl": (
            partial(labcore.modl, mean, covariance, n, rng),
            partial(rng.multivariate_normal, mean, covariance, n),
        ),
        "standardize": (partial(labcore.standardize, X), partial(scale, X, with_mean=False)),
        "box_m": (partial(labcore.box_m, X, y), partial(QDA().fit, X, y)),
        "estimators.PCA": (partial(estimators.PCA().fit, X), partial(PCA().fit, X)),
        "estimators.LDA": (partial(estimators.LDA().fit, X, y), partial(LDA().fit, X, y)),
        "estimators.QDA": (partial(estimators.QDA().fit, X, y), partial(QDA().fit, X, y)),
    }
    for name, (call, peer_call) in pairs.items():
        yield Comparison(name, call, {"nearest": ([peer_call], 1)})


def build_comparisons(benchmark, X, y) -> Iterator[Comparison]:
    n, k = X.shape
    is_large = n >= 100_000
    if benchmark == "lda":
        baselines = {"default": ([lambda: LDA().fit(X, y)], 5 if is_large else 4)}
        if is_large and k <= 50:
            solvers = [partial(LDA(solver=solver).fit, X, y) for solver in ("lsqr", "eigen")]
            baselines["fastest solver"] = (solvers, 2)
        yield Comparison(benchmark, lambda: labcore.lda(X, y), baselines)
        default = {"default": baselines["default"]}  # `scaling` is computed on first use
        yield Comparison("lda, scaling", lambda: labcore.lda(X, y).scaling, default)
    elif benchmark == "qda":
        yield Comparison(
            benchmark, lambda: labcore.qda(X, y), {"default": ([lambda: QDA().fit(X, y)], 2)}
        )
    elif benchmark == "pca":
        baselines = {"default": ([lambda: PCA().fit(X)], 1 if is_large else 2)}
        yield Comparison(benchmark, lambda: labcore.pca(X), baselines)
        if is_large:
            offset_data = X + 1e8
            baselines = {"default": ([lambda: PCA().fit(offset_data)], 1)}
            yield Comparison("pca, offset by 1e8", lambda: labcore.pca(offset_data), baselines)
    elif benchmark == "shrinkage":
        sklearn_call = partial(LDA(solver="lsqr", shrinkage="auto").fit, X, y)
        baselines = {"lsqr": ([sklearn_call], 20 if k > n else 2)}
        yield Comparison("lda, shrinkage", lambda: labcore.lda(X, y, shrinkage="auto"), baselines)
    elif benchmark == "mds":
        D = pd.DataFrame(cdist(X, X)) if isinstance(X, pd.DataFrame) else cdist(X, X)
        sklearn_call = partial(ClassicalMDS(metric="precomputed").fit, D)
        baselines = {"ClassicalMDS": ([sklearn_call], 1.7 if n >= 3000 else 1)}
        yield Comparison(benchmark, lambda: labcore.mds(D), baselines)
    elif benchmark == "plots":
        yield from build_plot_comparisons(X, y)
    elif benchmark == "ports":
        yield from build_port_comparisons(X, y)
    elif benchmark == "transform":
        for result, estimator in (labcore.pca(X), PCA()), (labcore.lda(X, y), LDA()):
            baselines = {"default": ([partial(estimator.fit(X, y).transform, X)], 1)}
            name = f"{type(result).__name__.lower()}.transform"
            yield Comparison(name, partial(result.transform, X), baselines)
    elif benchmark == "metrics":
        model = labcore.lda(X, y)
        scores = model.predict_proba(X)[:, 0]
        arguments = {"confusion_matrix": (y, model.predict(X)), "roc_curve": (y == y[0], scores)}
        for name, values in arguments.items():
            baselines = {"default": ([partial(getattr(metrics, name), *values)], 1)}
            yield Comparison(name, partial(getattr(labcore, name), *values), baselines)
    elif benchmark == "predict_proba":
        for fit, estimator_class in (labcore.lda, LDA), (labcore.qda, QDA):
            sklearn_call = partial(estimator_class().fit(X[:5000], y[:5000]).predict_proba, X)
            labcore_call = partial(fit(X[:5000], y[:5000]).predict_proba, X)
            yield Comparison(
                f"{fit.__name__}.predict_proba", labcore_call, {"default": ([sklearn_call], 1)}
            )
    elif benchmark == "leave_one_out":
        for method, estimator in ("lda", LDA()), ("qda", QDA()):
            sklearn_call = partial(cross_val_predict, estimator, X, y, cv=LeaveOneOut())
            labcore_call = partial(labcore.leave_one_out, X, y, method)
            yield Comparison(
                f"{benchmark}, {method}", labcore_call, {"cross_val_predict": ([sklearn_call], 200)}
            )
    else:
        sklearn_call = partial(FactorAnalysis(FACTOR_COUNT, rotation="varimax").fit, X)
        yield Comparison(
            benchmark,
            lambda: labcore.factor_analysis(X, FACTOR_COUNT),
            {"default": ([sklearn_call], 10)},
        )


def measure_min_times(calls, min_duration=1.0):
    """Return each call's minimum time. Calls are interleaved, so load affects them equally."""
    min_times, round_count, deadline = [np.inf] * len(calls), 0, time.perf_counter() + min_duration
    while round_count < 3 or time.perf_counter() < deadline:
        round_count += 1
        for i, call in enumerate(calls):
            # A fast call is repeated, because its first run after another has a cold cache.
            for _ in range(3 if min_times[i] < 0.2 else 1):
                start = time.perf_counter()
                call()
                min_times[i] = min(min_times[i], time.perf_counter() - start)
    return min_times


def generate_speed_rows(benchmarks, max_rows):
    for benchmark in benchmarks:
        for n, k in (shape for shape in SHAPES[benchmark] if shape[0] <= max_rows):
            X, y = simulate_data(n, k)
            frame = pd.DataFrame(X, columns=[f"v{j}" for j in range(k)])
            for input_type, data in (
                ("array", (X, y)),
                ("DataFrame", (frame, pd.Series(CLASSES[y]))),
            ):
                for comparison in build_comparisons(benchmark, *data):
                    for baseline_name, (calls, target) in comparison.baselines.items():
                        labcore_time, *baseline_times = measure_min_times(
                            [comparison.labcore_call, *calls]
                        )
                        ratio = min(baseline_times) / labcore_time
                        times = [f"{1000 * t:,.2f}" for t in (labcore_time, min(baseline_times))]
                        labels = [comparison.operation, f"{n:,}×{k}", input_type, baseline_name]
                        yield [*labels, *times, f"{ratio:,.2f}×", f"{target}×"], ratio >= target


def measure_peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def generate_scaling_rows():
    fits = {
        "pca": lambda X, y: labcore.pca(X),
        "lda": labcore.lda,
        "qda": labcore.qda,
        "discr0": lambda X, y: labcore.discr0(X[: len(X) // 2], X[len(X) // 2 :]),
    }
    for k in 4, 30:
        X, y = simulate_data(1_000_000, k)
        for name, fit in fits.items():
            memory_ratio = measure_peak_memory(partial(fit, X, y)) / X.nbytes
            yield (
                [f"{name}, 1,000,000×{k}: extra memory", f"{memory_ratio:.1%}", "< 50%"],
                memory_ratio < 0.5,
            )
    for name, fit in fits.items():
        full_time, subset_time = measure_min_times(
            [partial(fit, X, y), partial(fit, X[:100_000], y[:100_000])]
        )
        growth = full_time / subset_time
        yield [f"{name}, 10× the rows: time", f"{growth:.1f}×", "< 15×"], growth < 15
    X += 1e8
    exact = np.linalg.eigvalsh(np.cov((X - 1e8).T))[::-1]  # this subtraction is exact
    digits = -np.log10(abs(labcore.pca(X).variances / exact - 1).max())
    yield ["pca, offset by 1e8: correct digits", f"{digits:.1f}", "≥ 12"], digits >= 12


def print_table(header, rows):
    """Print each row when it is generated, and return the count of missed targets."""
    print("\n| " + " | ".join([*header, "Met"]) + " |\n" + "|---" * (len(header) + 1) + "|")
    missed_count = 0
    for cells, is_met in rows:
        print("| " + " | ".join([*cells, "yes" if is_met else "**no**"]) + " |", flush=True)
        missed_count += not is_met
    return missed_count


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("benchmarks", nargs="*", help=f"any of: {', '.join(SHAPES)}, size")
    parser.add_argument("--max-rows", type=int, default=1_000_000)
    options = parser.parse_args()
    benchmarks = options.benchmarks or [*SHAPES, "size"]
    if unknown := set(benchmarks) - {*SHAPES, "size"}:
        parser.error(f"unknown benchmark: {', '.join(unknown)}")
    sys.stdout.reconfigure(encoding="utf-8")
    print(
        f"Python {platform.python_version()}, NumPy {np.__version__}, scikit-learn "
        f"{sklearn.__version__}, {os.cpu_count()} cores. DataFrames have text labels."
    )
    header = ["Operation", "Shape", "Input", "Baseline", "labcore, ms", "scikit-learn, ms", "Ratio"]
    timed_benchmarks = [benchmark for benchmark in benchmarks if benchmark in SHAPES]
    missed_count = (
        print_table([*header, "Target"], generate_speed_rows(timed_benchmarks, options.max_rows))
        if timed_benchmarks
        else 0
    )
    if "size" in benchmarks and options.max_rows >= 1_000_000:
        missed_count += print_table(["Quantity", "Measured", "Target"], generate_scaling_rows())
    print(f"\nTargets missed: {missed_count}")
    return int(missed_count > 0)


if __name__ == "__main__":
    sys.exit(main())
