"""Wrong answers as (task id, mistake name, source). Each `build_` function returns source."""

import textwrap


def build_factor1(
    S="covariance(X)",
    solve="sorted_eigen",
    directions="V[:, 0], V[:, 1]",
    q="w[:2].sum() / w.sum()",
):
    return f"def factor1(X):\n    w, V = {solve}({S})\n    return {directions}, {q}"


def build_discr0(
    spectrum="solve_pencil(T, W)", directions="V[:, 0], V[:, 1]", r="w[:2].sum() / w.sum()", W="W"
):
    return f"""
    def discr0(X, Y):
        W, T = scatter_matrices(X, Y)
        W = {W}
        w, V = {spectrum}
        return {directions}, {r}
    """


def build_discr1(m="Y.mean(0) - X.mean(0)", B="np.outer(m, m)", eps="1e-5", c="V[:, 0]", W="W"):
    return f"""
    def discr1(X, Y):
        W, T = scatter_matrices(X, Y)
        m = {m}
        w, V = solve_pencil({B} + {eps} * np.eye(len(m)), {W})
        return {c}, V[:, 1]
    """


def build_scatter_matrices(
    W="(n1 - k) * np.cov(X.T) + (n2 - k) * np.cov(Y.T)", weight="n1 + n2 - k", order="W, T"
):
    return f"""
    def scatter_matrices(X, Y):
        (n1, k), n2 = X.shape, len(Y)
        W, T = {W}, ({weight}) * np.cov(np.vstack([X, Y]).T)
        return {order}
    """


def build_modl(result, noise="standard_normal"):
    return f"def modl(a, S, n, rng):\n    Z = rng.{noise}((n, len(a)))\n    return {result}"


def build_estimate(
    Sigma="np.cov(np.vstack([centre(P), centre(M)]).T, ddof=0)",
    p="len(P) / len(X)",
    plus=1,
    minus=-1,
):
    return f"""
    def estimate(X, y):
        P, M = X[y == {plus}], X[y == {minus}]
        return P.mean(0), M.mean(0), {Sigma}, {p}
    """


def build_rule(b="2 * P @ (a - z)", c="z @ P @ z - a @ P @ a", prior="- 2 * np.log((1 - p) / p)"):
    return f"def rule(a, z, S, p):\n    P = np.linalg.inv(S)\n    return {b}, {c} {prior}"


def build_loo_wrapper(expression):
    return f"right = leave_one_out_error\ndef leave_one_out_error(X, y): return {expression}"


def build_errors(training="e(X, y)", fresh="e(F, f)"):
    return f"""
    (X, y), (F, f) = data.training, data.fresh
    e = lambda A, t, fit=(X, y): np.mean(classify(A, *rule(*estimate(*fit))) != t)
    training_error, loo_error, fresh_error = {training}, leave_one_out_error(X, y), {fresh}
    """


def build_wine(scaled, multiplier=1):
    return f"""
    wine = labcore.load_dataset("wine").iloc[:, :-1].to_numpy()
    q_raw, q_standard = {multiplier} * factor1(wine)[2], {multiplier} * factor1({scaled})[2]
    """


def build_iris(samples):
    return f"""
    flowers = labcore.load_dataset("iris").iloc[:, :-1].to_numpy()
    A, B = flowers[50:100], flowers[100:]
    weights = discr0({samples})[0]
    """


def build_ratios(W, ratio, best="np.linalg.solve(W, m)"):
    return f"""
    X, Y = data.pair
    m, W = Y.mean(0) - X.mean(0), {W}
    best_ratio, principal_ratio = ({ratio} for v in ({best}, factor1(np.r_[X, Y])[0]))
    """


def build_threshold(p, sign="-"):
    return f"b, c = rule(*data.population[:3], {p})\nthreshold = {sign}c / np.linalg.norm(b)"


CONVENTIONAL_W = "(len(X) - 1) * np.cov(X.T) + (len(Y) - 1) * np.cov(Y.T)"
SIZE_WEIGHTED_W = "len(X) * np.cov(X.T) + len(Y) * np.cov(Y.T)"
TRANSPOSED_W = "np.cov(X) + np.cov(Y)"
PENCIL_EIGH = "def solve_pencil(B, A):\n    w, V = scipy.linalg.eigh(B, A)\n    return "
PENCIL_EIG = "def solve_pencil(B, A):\n    w, V = map(np.real, np.linalg.eig(np.linalg.solve(A, B)))\n    return "
EIG_ROWS = (
    "def sorted_eigen(S):\n    w, V = np.linalg.eig(S)\n    return w[(o := np.argsort(-w))], V[o]"
)
SCORES = "Z = data.sample @ np.column_stack(factor1(data.sample)[:2])\n"
PAIRS = SCORES + "from scipy.spatial.distance import pdist\npair_sum, plane_pair_sum = "
SIMULATION = "a_x, S_x, a_y, S_y, n = data.simulation\n"
EIGH = "def sorted_eigen(S):\n    w, V = np.linalg.eigh(S)\n    return "
PENCIL_TEMPLATE = "def solve_pencil(B, A):\n    w, V = {}\n    order = np.argsort(-w)\n    return w[order], V[:, order]"

LOO_TEMPLATE = """
def leave_one_out_error(X, y):
    fits = [(i, rule(*estimate(np.delete(X, i, 0), np.delete(y, i)))) for i in {}]
    return sum(classify(X[i], *fit) != y[i] for i, fit in fits) / len(y)
"""

WRONG_ANSWERS = [
    ("01.factor1", "counting from 1", build_factor1(directions="V[:, 1], V[:, 2]")),
    ("02.discr1", "inner for outer product", build_discr1(B="m * m.T")),
    (
        "03.matrix_root",
        "eigenvectors not transposed",
        "def matrix_root(S):\n    w, V = np.linalg.eigh(S)\n    return np.diag(w**0.5) @ V",
    ),
    (
        "03.samples",
        "the other sample's covariance",
        SIMULATION + "X, Y = modl(a_x, S_x, n, 1), modl(a_y, S_x, n, 2)",
    ),
    ("04.leave_one_out_error", "row skipped", LOO_TEMPLATE.format("range(1, len(y))")),
    ("04.leave_one_out_error", "row skipped", LOO_TEMPLATE.format("range(len(y) - 1)")),
    ("05.scores", "covariance of the transpose", SCORES + "score_covariance = np.cov(Z)"),
    ("01.centre", "one mean for all", "def centre(X): return X - X.mean()"),
    ("01.centre", "means of rows", "def centre(X): return X - X.mean(axis=1)"),
    ("01.centre", "means of rows", "def centre(X): return (X.T - X.mean(axis=1)).T"),
    ("01.centre", "standardised, not centred", "def centre(X): return (X - X.mean(0)) / X.std(0)"),
    ("01.centre", "input changed", "def centre(X):\n    X -= X.mean(axis=0)\n    return X"),
    ("01.centre", "no return", "def centre(X): Xc = X - X.mean(axis=0)"),
    ("01.covariance", "not centred", "def covariance(X): return X.T @ X / (len(X) - 1)"),
    ("01.covariance", "covariance of the transpose", "def covariance(X): return np.cov(X)"),
    ("01.covariance", "correlation for covariance", "def covariance(X): return np.corrcoef(X.T)"),
    (
        "01.covariance",
        "* for @",
        "def covariance(X): return centre(X).T * centre(X) / (len(X) - 1)",
    ),
    ("01.covariance", "divided by n", "def covariance(X): return centre(X).T @ centre(X) / len(X)"),
    ("01.covariance", "wrong divisor", "def covariance(X): return centre(X).T @ centre(X)"),
    (
        "01.covariance",
        "wrong divisor",
        "def covariance(X): return centre(X).T @ centre(X) / len(X) - 1",
    ),
    ("01.sorted_eigen", "rising order", EIGH + "w, V"),
    ("01.sorted_eigen", "unsorted eigenvalues", "def sorted_eigen(S): return np.linalg.eig(S)"),
    ("01.sorted_eigen", "eigenvectors not reordered", EIGH + "w[::-1], V"),
    ("01.sorted_eigen", "rows reordered", EIGH + "w[::-1], V[::-1]"),
    ("01.sorted_eigen", "eigenvectors in rows", EIGH + "w[::-1], V.T[::-1]"),
    ("01.factor1", "not centred", build_factor1("X.T @ X")),
    ("01.factor1", "covariance of the transpose", build_factor1("np.cov(X)")),
    ("01.factor1", "correlation for covariance", build_factor1("np.corrcoef(X.T)")),
    ("01.factor1", "smallest eigenvalues", build_factor1(solve="np.linalg.eigh")),
    ("01.factor1", "unsorted eigenvalues", build_factor1(solve="np.linalg.eig")),
    ("01.factor1", "rows of the eigenvector matrix", build_factor1(directions="V[0], V[1]")),
    ("01.factor1", "share as a percentage", build_factor1(q="100 * w[:2].sum() / w.sum()")),
    (
        "01.factor1",
        "share from singular values",
        build_factor1(q="sum(w[:2] ** 0.5) / sum(w**0.5)"),
    ),
    ("01.factor1", "share of one factor", build_factor1(q="w[:1].sum() / w.sum()")),
    ("01.factor1", "share of the smallest", build_factor1(q="w[-2:].sum() / w.sum()")),
    ("01.factor1", "delegated", "factor1 = labcore.factor1"),
    (
        "01.factor1",
        "delegated",
        "def f(X): return labcore.pca(X)\ndef factor1(X): return *f(X).directions.T[:2], 1",
    ),
    (
        "01.factor1",
        "delegated",
        """
    from sklearn.decomposition import PCA
    def factor1(X):
        fit = PCA(2).fit(X)
        return *fit.components_, fit.explained_variance_ratio_.sum()
    """,
    ),
    ("01.wine", "one scale for all", build_wine("wine / wine.std()")),
    ("01.wine", "divided by the variance", build_wine("wine / wine.var(axis=0)")),
    ("01.wine", "share as a percentage", build_wine("wine / wine.std(axis=0)", 100)),
    ("02.scatter_matrices", "n − 1 weights", build_scatter_matrices(CONVENTIONAL_W)),
    (
        "02.scatter_matrices",
        "n weights",
        build_scatter_matrices("n1 * np.cov(X.T) + n2 * np.cov(Y.T)"),
    ),
    (
        "02.scatter_matrices",
        "covariance of the transpose",
        build_scatter_matrices("(n1 - k) * np.cov(X) + (n2 - k) * np.cov(Y)"),
    ),
    ("02.scatter_matrices", "W and T swapped", build_scatter_matrices(order="T, W")),
    ("02.scatter_matrices", "wrong weight in T", build_scatter_matrices(weight="n1 + n2 - 2 * k")),
    ("02.solve_pencil", "rising order", "solve_pencil = lambda B, A: scipy.linalg.eigh(B, A)"),
    (
        "02.solve_pencil",
        "pencil the wrong way round",
        PENCIL_TEMPLATE.format("scipy.linalg.eigh(A, B)"),
    ),
    (
        "02.solve_pencil",
        "eigh of a non-symmetric matrix",
        PENCIL_TEMPLATE.format("np.linalg.eigh(np.linalg.inv(A) @ B)"),
    ),
    ("02.solve_pencil", "* for @", PENCIL_TEMPLATE.format("np.linalg.eig(np.linalg.inv(A) * B)")),
    ("02.solve_pencil", "second matrix ignored", PENCIL_TEMPLATE.format("np.linalg.eigh(B)")),
    ("02.discr0", "n − 1 weights", build_discr0(W=CONVENTIONAL_W)),
    ("02.discr0", "pencil the wrong way round", build_discr0("solve_pencil(W, T)")),
    ("02.discr0", "PCA for the discriminant", build_discr0("sorted_eigen(T)")),
    ("02.discr0", "smallest eigenvalues", build_discr0("scipy.linalg.eigh(T, W)")),
    ("02.discr0", "rows of the eigenvector matrix", build_discr0(directions="V[0], V[1]")),
    ("02.discr0", "share as a percentage", build_discr0(r="100 * w[:2].sum() / w.sum()")),
    ("02.discr0", "delegated", "def discr0(X, Y): return labcore.discr0(X, Y)"),
    ("02.discr1", "printed discr1", build_discr1(m="len(X) * X.mean(0) - len(Y) * Y.mean(0)")),
    ("02.discr1", "mean difference without W⁻¹", build_discr1(c="m")),
    ("02.discr1", "W for its inverse", build_discr1(c="W @ m")),
    ("02.discr1", "inner for outer product", build_discr1(B="m.T @ m")),
    ("02.discr1", "no regulariser", build_discr1(eps="0")),
    ("02.discr1", "n − 1 weights", build_discr1(W=CONVENTIONAL_W)),
    ("02.discr1", "discr0 for discr1", build_discr1(B="T", eps="0")),
    ("02.discr1", "PCA for the discriminant", build_discr1(c="factor1(np.r_[X, Y])[0]")),
    ("02.variant", "standardised unasked", "c, d, r = discr0(*labcore.standardize(*data.pair))"),
    ("02.iris", "not standardised", build_iris("A, B")),
    ("02.iris", "a scale for each sample", build_iris("A / A.std(0), B / B.std(0)")),
    ("03.matrix_root", "transposed root", "def matrix_root(S): return np.linalg.cholesky(S)"),
    ("03.matrix_root", "S for its root", "def matrix_root(S): return S"),
    ("03.matrix_root", "root of each entry", "def matrix_root(S): return S**0.5"),
    ("03.modl", "transposed root", build_modl("a + Z @ np.linalg.cholesky(S)")),
    ("03.modl", "S for its root", build_modl("a + Z @ S")),
    ("03.modl", "root of each entry", build_modl("a + Z @ np.sqrt(S)")),
    (
        "03.modl",
        "printed modl",
        build_modl("a + Z @ np.diag(np.linalg.eigh(S)[0]) @ matrix_root(S)"),
    ),
    (
        "03.modl",
        "printed modl",
        build_modl("a + Z @ np.diag(np.linalg.eig(S)[0]) @ matrix_root(S)"),
    ),
    ("03.modl", "correlations lost", build_modl("a + Z * np.sqrt(np.diag(S))")),
    ("03.modl", "mean misplaced", build_modl("Z @ matrix_root(S)")),
    ("03.modl", "mean misplaced", build_modl("(a + Z) @ matrix_root(S)")),
    ("03.modl", "uniform noise", build_modl("a + Z @ matrix_root(S)", noise="random")),
    ("03.modl", "observations in columns", build_modl("(a + Z @ matrix_root(S)).T")),
    ("03.modl", "* for @", build_modl("a + Z * matrix_root(S)")),
    (
        "03.modl",
        "seed fixed inside",
        "def modl(a, S, n): return np.random.default_rng(1).multivariate_normal(a, S, n)",
    ),
    (
        "03.samples",
        "same noise twice",
        SIMULATION + "X, Y = modl(a_x, S_x, n, 1), modl(a_y, S_y, n, 1)",
    ),
    (
        "03.verify",
        "sign kept",
        SIMULATION
        + """X = modl(a_x, S_x, n, 1) - [1, 0, 0]
mean_error, cov_error = (X.mean(0) - a_x).max(), (np.cov(X.T) - S_x).max()""",
    ),
    ("04.estimate", "classes swapped", build_estimate(plus=-1, minus=1)),
    ("04.estimate", "labels taken for 0 and 1", build_estimate(minus=0)),
    ("04.estimate", "total for pooled covariance", build_estimate("np.cov(X.T)")),
    ("04.estimate", "classes weighted equally", build_estimate("(np.cov(P.T) + np.cov(M.T)) / 2")),
    (
        "04.estimate",
        "divisors mixed",
        build_estimate("(len(P) * np.cov(P.T) + len(M) * np.cov(M.T)) / len(X)"),
    ),
    ("04.estimate", "prior of the wrong class", build_estimate(p="y.mean()")),
    ("04.rule", "no prior term", build_rule(prior="")),
    ("04.rule", "prior term reversed", build_rule(prior="- 2 * np.log(p / (1 - p))")),
    ("04.rule", "prior term out of scale", build_rule(prior="- np.log((1 - p) / p)")),
    ("04.rule", "misprint in c", build_rule(c="z @ P @ z - z @ P @ z")),
    ("04.rule", "b and c on different scales", build_rule(b="P @ (a - z)")),
    ("04.rule", "classes swapped", build_rule(b="2 * P @ (z - a)")),
    ("04.rule", "Σ not inverted", build_rule(b="2 * S @ (a - z)")),
    ("04.rule", "mean difference without W⁻¹", build_rule(b="2 * (a - z)")),
    ("04.rule", "* for @", build_rule(b="2 * P * (a - z)")),
    ("04.classify", "labels 0 and 1", "def classify(X, b, c): return X @ b + c > 0"),
    (
        "04.classify",
        "classes swapped",
        "def classify(X, b, c): return np.where(X @ b + c < 0, 1, -1)",
    ),
    ("04.classify", "c taken for a threshold", "def classify(X, b, c): return np.sign(X @ b - c)"),
    ("04.classify", "scores for labels", "def classify(X, b, c): return X @ b + c"),
    ("04.classify", "* for @", "def classify(X, b, c): return np.sign(X * b + c)"),
    (
        "04.leave_one_out_error",
        "row not left out",
        build_loo_wrapper("np.mean(classify(X, *rule(*estimate(X, y))) != y)"),
    ),
    ("04.leave_one_out_error", "accuracy for error", build_loo_wrapper("1 - right(X, y)")),
    ("04.leave_one_out_error", "error not a fraction", build_loo_wrapper("len(y) * right(X, y)")),
    ("04.errors", "accuracy for error", build_errors(training="1 - e(X, y)")),
    ("04.errors", "refitted on the test rows", build_errors(fresh="e(F, f, (F, f))")),
    ("05.scores", "correlation for covariance", SCORES + "score_covariance = np.corrcoef(Z.T)"),
    ("05.scores", "divided by n", SCORES + "score_covariance = np.cov(Z.T, ddof=0)"),
    (
        "05.distances",
        "pairs counted twice",
        PAIRS + "(2 * sum(pdist(A) ** 2) for A in (data.sample, Z))",
    ),
    ("05.distances", "distances not squared", PAIRS + "(sum(pdist(A)) for A in (data.sample, Z))"),
    (
        "05.ratios",
        "weighted W",
        build_ratios("scatter_matrices(X, Y)[0]", "(v @ m) ** 2 / (v @ W @ v)"),
    ),
    (
        "05.ratios",
        "ratio upside down",
        build_ratios("np.cov(X.T) + np.cov(Y.T)", "v @ W @ v / (v @ m) ** 2"),
    ),
    (
        "05.ratios",
        "direction from another W",
        build_ratios("np.cov(X.T) + np.cov(Y.T)", "(v @ m) ** 2 / (v @ W @ v)", "discr1(X, Y)[0]"),
    ),
    ("05.threshold", "no prior term", build_threshold(0.5)),
    ("05.threshold", "prior term reversed", build_threshold("1 - data.population.p")),
    ("05.threshold", "c taken for a threshold", build_threshold("data.population.p", sign="")),
    ("02.variant", "unsorted eigenvalues", "d, c, r = discr0(*data.pair)"),
    ("01.variant", "unsorted eigenvalues", "d, c, q = factor1(data.sample)"),
    ("01.factor1", "* for @", build_factor1("centre(X).T * centre(X)")),
    ("02.solve_pencil", "unsorted eigenvalues", PENCIL_EIGH + "np.roll(w, 1), np.roll(V, 1, 1)"),
    ("02.solve_pencil", "eigenvectors not reordered", PENCIL_EIGH + "w[::-1], V"),
    ("02.solve_pencil", "rows reordered", PENCIL_EIGH + "w[::-1], V[::-1]"),
    ("02.solve_pencil", "eigenvectors in rows", PENCIL_EIGH + "w[::-1], V.T[::-1]"),
    ("02.discr0", "n weights", build_discr0(W=SIZE_WEIGHTED_W)),
    ("02.discr0", "covariance of the transpose", build_discr0(W=TRANSPOSED_W)),
    (
        "02.discr0",
        "eigh of a non-symmetric matrix",
        build_discr0("sorted_eigen(np.linalg.inv(W) @ T)"),
    ),
    ("02.discr0", "* for @", build_discr0("sorted_eigen(np.linalg.inv(W) * T)")),
    ("02.discr0", "counting from 1", build_discr0(directions="V[:, 1], V[:, 2]")),
    ("02.discr0", "unsorted eigenvalues", build_discr0(directions="V[:, 1], V[:, 0]")),
    ("02.discr0", "share from singular values", build_discr0(r="sum(w[:2] ** 0.5) / sum(w**0.5)")),
    ("02.discr0", "share of one factor", build_discr0(r="w[:1].sum() / w.sum()")),
    ("02.discr0", "share of the smallest", build_discr0(r="w[-2:].sum() / w.sum()")),
    ("02.discr1", "n weights", build_discr1(W=SIZE_WEIGHTED_W)),
    ("02.discr1", "covariance of the transpose", build_discr1(W=TRANSPOSED_W)),
    ("02.solve_pencil", "not unit length", PENCIL_EIGH + "w[::-1], V[:, ::-1]"),
    ("01.sorted_eigen", "not unit length", EIGH + "w[::-1], 3 * V[:, ::-1]"),
    (
        "02.solve_pencil",
        "sorted by magnitude",
        PENCIL_EIG + "w[(o := np.argsort(-abs(w)))], V[:, o]",
    ),
    (
        "02.solve_pencil",
        "sorted by magnitude",
        """
        def solve_pencil(B, A):
            H = np.linalg.inv(scipy.linalg.sqrtm(A))
            U, s, _ = np.linalg.svd(H @ B @ H)
            return s, H @ U / np.linalg.norm(H @ U, axis=0)
        """,
    ),
    ("02.solve_pencil", "rows reordered", PENCIL_EIG + "w[(o := np.argsort(-w))], V[o]"),
    ("01.sorted_eigen", "rows reordered", EIG_ROWS),
    (
        "02.discr0",
        "unsorted eigenvalues",
        build_discr0("map(np.real, np.linalg.eig(np.linalg.solve(W, T)))"),
    ),
    ("01.factor1", "rows reordered", EIGH + "w[::-1], V[::-1]"),
    ("02.discr0", "rows reordered", PENCIL_EIGH + "w[::-1], V[::-1]"),
    ("03.modl", "rng ignored", "def modl(a, S, n): return np.random.multivariate_normal(a, S, n)"),
    ("03.modl", "rng ignored", build_modl("a + np.random.randn(*Z.shape) @ matrix_root(S)")),
    ("03.modl", "rng ignored", build_modl("np.random.default_rng().multivariate_normal(a, S, n)")),
    ("04.errors", "error not a fraction", build_errors(training="100 * e(X, y)")),
]

# A variant's task calls an earlier task's function, so it inherits that function's wrong answers.
_VARIANT_CALLS = {
    "01.factor1": ("01.variant", "c, d, q = factor1(data.sample)"),
    "02.discr0": ("02.variant", "c, d, r = discr0(*data.pair)"),
    "04.rule": ("04.variant", "b, c = rule(*estimate(*data.training))"),
}
# These inherited mistakes raise in the student's cell, which then assigns no variable.
RAISING_PAIRS = {("01.variant", "* for @"), ("02.variant", "covariance of the transpose")}
_UNINHERITED_PAIRS = {
    ("01.variant", "delegated"),  # variables do not show how they were computed
    ("02.variant", "delegated"),
    ("01.variant", "unsorted eigenvalues"),  # `eig` may return a sorted spectrum
    ("02.variant", "unsorted eigenvalues"),
    ("04.variant", "* for @"),  # not a known mistake of this task
}
WRONG_ANSWERS += [
    (variant_task_id, name, f"{textwrap.dedent(source)}\n{call}")
    for function_task_id, (variant_task_id, call) in _VARIANT_CALLS.items()
    for task_id, name, source in WRONG_ANSWERS
    if task_id == function_task_id and (variant_task_id, name) not in _UNINHERITED_PAIRS
]
