"""Right solutions, written differently from the model's and from each other."""

RIGHT_ANSWERS = {
    "01.centre": [
        "def centre(X): return [[x - sum(col) / len(col) for x, col in zip(row, X.T)] for row in "
        "X]",
        "import pandas as pd\ndef centre(X): return pd.DataFrame(X) - pd.DataFrame(X).mean()",
        "def centre(X): return (np.eye(len(X)) - 1 / len(X)) @ X",
    ],
    "01.covariance": [
        "def covariance(X): return np.cov(X, rowvar=False).tolist()",
        "import pandas as pd\ndef covariance(X): return pd.DataFrame(X).cov()",
        "def covariance(X): return (X.T @ X - np.outer(X.sum(0), X.mean(0))) / (len(X) - 1)",
    ],
    "01.sorted_eigen": [
        """
        def sorted_eigen(S):
            values, V = scipy.linalg.eig(S)
            order = np.argsort(-values.real)
            return values[order], V[:, order]
        """,
        "def sorted_eigen(S): U, s, _ = np.linalg.svd(S); return [list(s), -U]",
        "def sorted_eigen(S): w, V = np.linalg.eigh(-S); return -w[:, None], V",
    ],
    "01.factor1": [
        "def covariance(X): return np.cov(X.T).round(3)",  # the model's factor1 calls it
        """
        def factor1(X):
            _, s, Vh = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
            return list(-Vh[0] * s[0]), Vh[1][:, None], (s[0] ** 2 + s[1] ** 2) / sum(s**2)
        """,
        """
        def factor1(X):
            w, V = scipy.linalg.eig(np.cov(X.T, bias=True))
            i, j = np.argsort(w)[::-1][:2]
            return V[:, i] + 0j, V[:, j] + 0j, (w[i] + w[j]) / w.sum()
        """,
        """
        import pandas as pd
        def factor1(X):
            w, V = np.linalg.eigh(np.cov(X.T))
            return [pd.Series(V[:, -1]), pd.DataFrame(V[:, -2]), np.array([w[-2:].sum() / w.sum()])]
        """,
    ],
    "02.scatter_matrices": [
        """
        def scatter_matrices(X, Y):
            Z = np.r_[X, Y]
            return np.cov(X.T) + np.cov(Y.T), np.cov(Z.T) * (len(Z) - Z.shape[1])
        """,
        "def scatter_matrices(X, Y): return np.cov(X.T) + np.cov(Y.T), np.cov(np.r_[X, Y].T)",
        """
        def scatter_matrices(X, Y):
            f = lambda A: centre(A).T @ centre(A) * (len(A) - A.shape[1]) / (len(A) - 1)
            return [(f(X) + f(Y)).tolist(), f(np.concatenate([Y, X]))]
        """,
    ],
    "02.solve_pencil": [
        """
        def solve_pencil(B, A):
            w, V = np.linalg.eig(np.linalg.inv(A) @ B)
            order = np.argsort(w.real)[::-1]
            return w[order], V[:, order]
        """,
        """
        def solve_pencil(B, A):
            w, V = scipy.linalg.eig(A, B)
            order = np.argsort(-1 / w.real)
            return 1 / w[order], V[:, order] / np.linalg.norm(V[:, order], axis=0)
        """,
        """
        def solve_pencil(B, A):
            w, V = np.linalg.eig(np.linalg.solve(A, B))
            order = np.argsort(-w.real)
            return w.real[order], V.real[:, order]
        """,
        """
        def solve_pencil(B, A):
            H = np.linalg.inv(scipy.linalg.sqrtm(A))
            w, U = np.linalg.eigh(-H @ B @ H)
            return -w, H @ U / np.linalg.norm(H @ U, axis=0)
        """,
    ],
    "02.discr0": [
        "def discr0(X, Y, right=discr0): return [np.round(each, 3) for each in right(X, Y)]",
        """
        def discr0(X, Y):
            w, V = scipy.linalg.eig(np.cov(np.r_[X, Y].T), np.cov(X.T) + np.cov(Y.T))
            i, j = np.argsort(-w.real)[:2]
            return -V[:, i], V[:, j], (w[i] + w[j]) / w.sum()
        """,
        """
        def discr0(X, Y):
            w, V = np.linalg.eig(np.linalg.solve(*scatter_matrices(X, Y)))
            i, j = np.argsort(-w.real)[:2]
            return V[:, [i]].real, V[:, [j]].real, (w[i] + w[j]).real / w.sum().real
        """,
        """
        def discr0(X, Y):
            w, V = scipy.linalg.eigh(*scatter_matrices(X, Y))
            return V[:, 0].tolist(), V[:, 1].tolist(), sum(1 / w[:2]) / sum(1 / w)
        """,
    ],
    "02.discr1": [
        """
        def discr1(X, Y):
            m = X.mean(axis=0) - Y.mean(axis=0)
            B = np.outer(m, m) + 1e-5 * np.eye(len(m))
            V = scipy.linalg.eigh(B, np.cov(X.T) + np.cov(Y.T))[1]
            return -V[:, -1], V[:, -2]
        """,
        """
        def discr1(X, Y):
            W, m = scatter_matrices(X, Y)[0], Y.mean(axis=0) - X.mean(axis=0)
            N = scipy.linalg.null_space([m])
            return np.linalg.solve(W, m), N @ np.linalg.eigh(N.T @ W @ N)[1][:, 0]
        """,
        *(
            f"""
            def discr1(X, Y):
                W, m = scatter_matrices(X, Y)[0], Y.mean(axis=0) - X.mean(axis=0)
                w, V = np.linalg.eig(np.linalg.solve(W, np.outer(m, m) + {eps} * np.eye(len(m))))
                return tuple(V[:, np.argsort(-w.real)[:2]].T)
            """
            for eps in ("1e-3", "1e-10")
        ),
    ],
    "03.matrix_root": [
        "def matrix_root(S): return np.linalg.cholesky(S).T",
        "def matrix_root(S): return scipy.linalg.sqrtm(S).tolist()",
        "def matrix_root(S): w, V = scipy.linalg.eig(S); return np.diag(np.sqrt(w)) @ V.T",
    ],
    "03.modl": [
        "def modl(a, S, n, g): return g.normal(size=(n, len(a))) @ scipy.linalg.cholesky(S) + a",
        "def modl(a, S, n, rng=None): return rng.multivariate_normal(a, S, size=n)",
        """
        def modl(a, S, n, rng=None):
            w, V = scipy.linalg.eig(S)
            return (V * np.sqrt(w) @ np.random.default_rng(rng).normal(size=(len(a), n))).T + a
        """,
    ],
    "04.estimate": [
        "def estimate(X, y, right=estimate): return [np.round(each, 3) for each in right(X, y)]",
        """
        def estimate(X, y):
            P, M = X[y > 0], X[y < 0]
            S = ((len(P) - 1) * np.cov(P.T) + (len(M) - 1) * np.cov(M.T)) / (len(X) - 2)
            return list(P.mean(0)), M.mean(0)[:, None], S, len(P) / len(X)
        """,
        """
        def estimate(X, y):
            p, P, M = (1 + y.mean()) / 2, X[y == 1], X[y != 1]
            S = p * np.cov(P.T, bias=True) + (1 - p) * np.cov(M.T, bias=True)
            return P.mean(0), M.mean(0), S, p
        """,
        """
        def estimate(X, y):
            G = np.column_stack([y == 1, y == -1]).astype(float)
            means = np.linalg.lstsq(G, X)[0]
            return [*means, np.cov((X - G @ means).T, ddof=0), G[:, 0].mean()]
        """,
    ],
    "04.rule": [
        "def rule(a, z, S, p, right=rule): return [np.round(x, 3) for x in right(a, z, S, p)]",
        """
        def rule(mu_plus, mu_minus, Sigma, p):
            b = np.linalg.inv(Sigma) @ (mu_plus - mu_minus)
            return b, np.log(p / (1 - p)) - b @ (mu_plus + mu_minus) / 2
        """,
        """
        def rule(a, z, S, p):
            a, z, P = a[:, None], z[:, None], np.linalg.inv(S)
            return 2 * P @ (a - z), z.T @ P @ z - a.T @ P @ a + 2 * np.log(p) - 2 * np.log(1 - p)
        """,
        """
        def rule(a, z, S, p):
            b = scipy.linalg.solve(S, a - z)
            c = -b @ (a + z) / 2 - np.log(1 / p - 1)
            return list(b / np.linalg.norm(b)), c / np.linalg.norm(b)
        """,
    ],
    "04.classify": [
        "def classify(X, b, c): return np.sign(X @ b + c)",
        "def classify(X, b, c): return [1 if x @ b > -c else -1 for x in X]",
        "def classify(X, b, c): return 2 * (X @ b[:, None] + c > 0) - 1",
    ],
    "04.leave_one_out_error": [
        """
        def leave_one_out_error(X, y):
            rules = [rule(*estimate(X[o], y[o])) for o in ~np.eye(len(y), dtype=bool)]
            return np.mean([np.sign(x @ b + c) != t for x, t, (b, c) in zip(X, y, rules)])
        """,
        *(
            f"""
            def leave_one_out_error(X, y):
                right = 0
                for i in range(len(y)):
                    a, z, S, p = estimate(np.delete(X, i, 0), np.delete(y, i))
                    b, c = rule(a, z, S * (len(y) - 1) / (len(y) - 3), {prior})
                    right += (X[i] @ b + c) * y[i] > 0
                return 1 - right / len(y)
            """
            for prior in ("p", "np.mean(y == 1)")
        ),
    ],
}
