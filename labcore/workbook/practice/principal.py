"""Problems on control questions 1, 2 and 4: principal components and factor analysis."""

from itertools import combinations
from random import Random

from labcore.locale import Message
from labcore.workbook.practice.problem import (
    Problem,
    format_matrix,
    format_quotient,
    format_sum,
    format_vector,
)


def generate_share_problem(rng: Random) -> Problem:
    """Ask for the share of two principal components, from unsorted eigenvalues."""
    values = rng.sample(range(1, 16), rng.choice([4, 5]))
    leading = sorted(values, reverse=True)[:2]
    return Problem(
        Message(
            "share",
            "A covariance matrix has the eigenvalues {values}. What share $q$ of the total "
            "variance do the first two principal components keep?",
            values=", ".join(map(str, values)),
        ),
        Message(
            "share_solution",
            "Each eigenvalue is the variance along one component, so the total variance is "
            "${terms} = {total}$. The first two components have the two largest, ${leading}$, so "
            "$q = {q}$.",
            terms=format_sum(values),
            total=sum(values),
            leading=format_sum(leading),
            q=format_quotient(sum(leading), sum(values)),
        ),
        {"eigenvalues": tuple(values)},
        {"q": sum(leading) / sum(values)},
    )


def generate_axes_problem(rng: Random) -> Problem:
    """Ask for the eigenvalues and the first axis of a 2×2 covariance matrix."""
    x, y = rng.choice([(1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2)])
    y *= rng.choice([-1, 1])
    scale, smaller = rng.randint(1, 2), rng.randint(1, 5)
    s11, s12, s22 = scale * x * x + smaller, scale * x * y, scale * y * y + smaller
    S, larger = ((s11, s12), (s12, s22)), s11 + s22 - smaller
    return Problem(
        Message(
            "axes",
            r"Two variables have the covariance matrix $\hat\Sigma = {S}$. Find the variances "
            r"$\lambda_1 \ge \lambda_2$ of the principal components, and a vector $c$, of any "
            "length, along the first principal axis.",
            S=format_matrix(S),
        ),
        Message(
            "axes_solution",
            r"The eigenvalues add up to the trace and multiply to the determinant, so they solve "
            r"$\lambda^2 - {trace}\lambda + {determinant} = 0$: $\lambda_1 = {larger}$ and "
            r"$\lambda_2 = {smaller}$. Then $(\hat\Sigma - \lambda_1 I)\,c = {shifted} c = 0$ "
            r"gives $c \propto {c}$. The second axis is at right angles to it.",
            trace=s11 + s22,
            determinant=s11 * s22 - s12**2,
            larger=larger,
            smaller=smaller,
            shifted=format_matrix(((s11 - larger, s12), (s12, s22 - larger))),
            c=format_vector((x, y)),
        ),
        {"S": S},
        {"lambda1": larger, "lambda2": smaller, "c": (x, y)},
    )


def generate_distances_problem(rng: Random) -> Problem:
    """Ask for the total variance of four points, and the sum of their squared distances."""
    while True:
        points = tuple((rng.randint(0, 6), rng.randint(0, 6)) for _ in range(4))
        sums = [sum(column) for column in zip(*points, strict=True)]
        is_varied = all(len(set(values)) > 2 for values in zip(*points, strict=True))
        if sums[0] % 4 == sums[1] % 4 == 0 and is_varied and len(set(points)) == 4:
            break
    mean = sums[0] // 4, sums[1] // 4
    squares = [(x - mean[0]) ** 2 + (y - mean[1]) ** 2 for x, y in points]
    distances = [(a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 for a, b in combinations(points, 2)]
    return Problem(
        Message(
            "distances",
            r"A sample has four points: ${points}$. Find its total variance "
            r"$\operatorname{{tr}} \hat\Sigma$, and from it the sum $D$ of the squared distances "
            "over all pairs of points.",
            points=r",\ ".join(map(format_vector, points)),
        ),
        Message(
            "distances_solution",
            r"The mean is ${mean}$, and the squared distances from it add up to "
            r"${squares} = {total}$. Divide by $n - 1$: $\operatorname{{tr}} \hat\Sigma = "
            r"{trace}$. So $D = n(n-1) \operatorname{{tr}} \hat\Sigma = {D}$. The six pairs "
            "confirm it: ${distances} = {D}$.",
            mean=format_vector(mean),
            squares=format_sum(squares),
            total=sum(squares),
            trace=format_quotient(sum(squares), 3),
            D=4 * sum(squares),
            distances=format_sum(distances),
        ),
        {"points": points},
        {"trace": sum(squares) / 3, "D": 4 * sum(squares)},
    )


def generate_plane_problem(rng: Random) -> Problem:
    """Ask how much of the squared distances the best plane keeps."""
    n, values = rng.choice([5, 6, 10, 11]), sorted(rng.sample(range(1, 10), 4), reverse=True)
    D = n * (n - 1) * sum(values[:2])
    return Problem(
        Message(
            "plane",
            "The covariance matrix of {n} points in four dimensions has the eigenvalues {values}. "
            "The points are projected on a plane. What is the largest possible sum $D$ of the "
            "squared distances over all pairs of projected points?",
            n=n,
            values=", ".join(map(str, values)),
        ),
        Message(
            "plane_solution",
            "On any plane, $D$ is $n(n-1)$ times the total variance of the projections. The "
            r"principal plane has the most, $\lambda_1 + \lambda_2$, so "
            r"$D = {n} \cdot {degrees} \cdot ({leading}) = {D}$.",
            n=n,
            degrees=n - 1,
            leading=format_sum(values[:2]),
            D=D,
        ),
        {"n": n, "eigenvalues": tuple(values)},
        {"D": D},
    )


def generate_correlation_problem(rng: Random) -> Problem:
    """Ask for the share of the first component of correlation PCA, after a change of unit."""
    first, second = rng.sample(range(2, 7), 2)
    s12 = rng.randint(1, first * second - 1) * rng.choice([-1, 1])
    S, product = ((first**2, s12), (s12, second**2)), first * second
    return Problem(
        Message(
            "correlation",
            "Two variables have the covariance matrix ${S}$. The first is then multiplied by "
            "{factor}. Find the correlation $r$ after this change of unit, and the share $q$ of "
            "the first principal component of the correlation matrix.",
            S=format_matrix(S),
            factor=(factor := rng.choice([10, 100, 1000])),
        ),
        Message(
            "correlation_solution",
            "The factor multiplies the covariance and the first standard deviation alike, so it "
            "cancels. The standard deviations were {first} and {second}, so $r = {r}$. The "
            r"correlation matrix has the eigenvalues $1 \pm |r|$, so $q = (1 + |r|)/2 = {q}$. "
            "Covariance PCA, by contrast, would now follow the first variable almost alone.",
            first=first,
            second=second,
            r=format_quotient(s12, product),
            q=format_quotient(product + abs(s12), 2 * product),
        ),
        {"S": S, "factor": factor},
        {"r": s12 / product, "q": (1 + abs(s12) / product) / 2},
    )


def generate_factor_problem(rng: Random) -> Problem:
    """Ask for a loading and a unique variance of a model with one factor."""
    loadings, noise = [rng.randint(1, 4) for _ in range(3)], rng.choices(range(1, 6), k=3)
    S = tuple(
        tuple(a * b + (noise[i] if i == j else 0) for j, b in enumerate(loadings))
        for i, a in enumerate(loadings)
    )
    return Problem(
        Message(
            "factor",
            r"One common factor explains $\Sigma = {S}$: $\Sigma = \Lambda \Lambda^{{\mathsf T}} "
            r"+ \Psi$, with $\Psi$ diagonal. Find the first variable's loading $\Lambda_1 > 0$ "
            r"and its unique variance $\psi_1$.",
            S=format_matrix(S),
        ),
        Message(
            "factor_solution",
            r"Off the diagonal, $\Sigma_{{ij}} = \Lambda_i \Lambda_j$. So $\Lambda_1^2 = "
            r"\Sigma_{{12}} \Sigma_{{13}} / \Sigma_{{23}} = {square}$, and $\Lambda_1 = "
            r"{loading}$. The rest of the variance is unique: $\psi_1 = {difference} = {psi}$. "
            "Principal components have no such term.",
            square=format_quotient(S[0][1] * S[0][2], S[1][2]),
            loading=loadings[0],
            difference=format_sum([S[0][0], -(loadings[0] ** 2)]),
            psi=noise[0],
        ),
        {"S": S},
        {"loading": loadings[0], "psi": noise[0]},
    )
