"""Problems on control questions 3, 5 and 6: discriminant directions, planes and rules."""

from math import gcd, log
from operator import add, mul
from random import Random

from labcore.locale import Message
from labcore.workbook.practice.problem import (
    Matrix,
    Problem,
    Vector,
    format_matrix,
    format_quotient,
    format_sum,
    format_vector,
)


def _compute_dot(first: Vector, second: Vector) -> int:
    return sum(map(mul, first, second, strict=True))


def _draw_system(rng: Random) -> tuple[Matrix, Vector, Vector]:
    """Return a positive definite 2×2 `W`, and `m` and `c` with Wc = m that are not parallel."""
    while True:
        w12 = rng.choice([-2, -1, 1, 2])
        W = (rng.randint(2, 5), w12), (w12, rng.randint(3, 5))
        c = rng.randint(1, 2), rng.choice([-2, -1, 1, 2])
        m = tuple(_compute_dot(row, c) for row in W)
        if m[0] * c[1] != m[1] * c[0]:
            return W, m, c


def _draw_means(rng: Random, m: Vector) -> tuple[Vector, Vector]:
    first = tuple(rng.randint(0, 5) for _ in m)
    return first, tuple(map(add, first, m, strict=True))


def _format_inverse(W: Matrix) -> str:
    (a, b), (_, d) = W
    return rf"\frac{{1}}{{{a * d - b * b}}} {format_matrix(((d, -b), (-b, a)))}"


def generate_direction_problem(rng: Random) -> Problem:
    """Ask for W⁻¹m and the largest value of Fisher's ratio."""
    W, m, c = _draw_system(rng)
    mean_x, mean_y = _draw_means(rng, m)
    return Problem(
        Message(
            "direction",
            r"Two samples have the means $\bar x = {mean_x}$ and $\bar y = {mean_y}$, and the "
            r"scatter within them is $W = {W}$. With $m = \bar y - \bar x$, find a vector $c$, of "
            r"any length, that maximises $J(c) = (c^{{\mathsf T}} m)^2 / c^{{\mathsf T}} W c$, "
            "and that largest value $J$.",
            mean_x=format_vector(mean_x),
            mean_y=format_vector(mean_y),
            W=format_matrix(W),
        ),
        Message(
            "direction_solution",
            r"The maximum solves $m m^{{\mathsf T}} c = \lambda W c$, whose left side is a "
            r"multiple of $m$, so $c \propto W^{{-1}} m$. Here $m = {m}$ and $W^{{-1}} = "
            r"{inverse}$, so $c \propto {c}$. Then $J = m^{{\mathsf T}} W^{{-1}} m = {terms} = "
            "{J}$.",
            m=format_vector(m),
            inverse=_format_inverse(W),
            c=format_vector(c),
            terms=format_sum(map(mul, m, c, strict=True)),
            J=_compute_dot(m, c),
        ),
        {"W": W, "mean_x": mean_x, "mean_y": mean_y},
        {"c": c, "J": _compute_dot(m, c)},
    )


def generate_second_axis_problem(rng: Random) -> Problem:
    """Ask for the second direction of `discr1` in three dimensions, with a diagonal W."""
    while True:
        a, b = rng.randint(1, 3), rng.choice([-3, -2, -1, 1, 2, 3])
        w1, w2, w3 = rng.sample(range(1, 10), 3)
        scatter, squared_length = w1 * b * b + w2 * a * a, a * a + b * b
        if gcd(a, b) == 1 and scatter != w3 * squared_length:
            break
    W, m, u = ((w1, 0, 0), (0, w2, 0), (0, 0, w3)), (a, b, 0), (b, -a, 0)
    d = u if scatter < w3 * squared_length else (0, 0, 1)
    return Problem(
        Message(
            "second_axis",
            "The centres of two samples differ by $m = {m}$, and the scatter within them is "
            "$W = {W}$. Find a vector $d$, of any length, along the second axis that `discr1` "
            "gives. How far apart are the two centres on that axis?",
            m=format_vector(m),
            W=format_matrix(W),
        ),
        Message(
            "second_axis_solution",
            "The second axis has the least scatter among the directions orthogonal to $m$. "
            r"They are spanned by $u = {u}$ and $v = (0,\ 0,\ 1)$, and $u^{{\mathsf T}} W v = 0$, "
            "so it is one of these two. "
            "Per unit length, the scatter is ${scatter}$ along $u$ and ${w3}$ "
            r"along $v$, so $d \propto {d}$. Since $d^{{\mathsf T}} m = 0$, the gap between the "
            "centres is 0: the axis shows only the spread of the clouds.",
            u=format_vector(u),
            scatter=format_quotient(scatter, squared_length),
            w3=w3,
            d=format_vector(d),
        ),
        {"W": W, "m": m},
        {"d": d, "gap": 0},
    )


def generate_threshold_problem(rng: Random) -> Problem:
    """Ask for the Bayes threshold of one variable with unequal priors."""
    mu_minus, gap, variance = rng.randint(0, 6), rng.choice([2, 4, 6]), rng.randint(2, 8)
    plus_count, minus_count = rng.sample([1, rng.choice([2, 3, 4, 9])], 2)
    mu_plus, midpoint, log_odds = mu_minus + gap, mu_minus + gap // 2, log(minus_count / plus_count)
    threshold, odds = midpoint + variance / gap * log_odds, max(plus_count, minus_count)
    return Problem(
        Message(
            "threshold",
            r"One variable is normal with variance {variance} in both classes, and has the means "
            r"$\mu_+ = {mu_plus}$ and $\mu_- = {mu_minus}$. The classes $+1$ and $-1$ occur in the "
            r"ratio ${plus_count} : {minus_count}$. The Bayes rule assigns $+1$ when $x > t$. "
            r"Find $t$. Take $\ln {odds} = {logarithm:.3f}$.",
            variance=variance,
            mu_plus=mu_plus,
            mu_minus=mu_minus,
            plus_count=plus_count,
            minus_count=minus_count,
            odds=odds,
            logarithm=log(odds),
        ),
        Message(
            "threshold_solution",
            r"At the threshold, $p f_+(t) = (1-p) f_-(t)$. Take logarithms, and $t^2$ cancels: "
            r"$$t = \frac{{\mu_+ + \mu_-}}{{2}} + \frac{{\sigma^2}}{{\mu_+ - \mu_-}} \ln "
            r"\frac{{1-p}}{{p}} = {midpoint} + \frac{{{variance}}}{{{gap}}} \cdot ({log_odds:.3f}) "
            r"\approx {threshold:.2f} .$$ It has moved from the midpoint to the side of the "
            "rarer class.",
            midpoint=midpoint,
            variance=variance,
            gap=gap,
            log_odds=log_odds,
            threshold=threshold,
        ),
        {"means": (mu_plus, mu_minus), "variance": variance, "counts": (plus_count, minus_count)},
        {"t": threshold},
    )


def generate_rule_problem(rng: Random) -> Problem:
    """Ask for the log odds and the class of a point, with equal priors."""
    while True:
        Sigma, m, w = _draw_system(rng)
        mu_minus, mu_plus = _draw_means(rng, m)
        x = rng.randint(0, 6), rng.randint(0, 6)
        midpoint = tuple((a + b) // 2 for a, b in zip(mu_plus, mu_minus, strict=True))
        log_odds = _compute_dot(w, x) - _compute_dot(w, midpoint)
        if m[0] % 2 == m[1] % 2 == 0 and 0 < abs(log_odds) < 8:
            break
    label = 1 if log_odds > 0 else -1
    return Problem(
        Message(
            "rule",
            r"Two equally likely normal classes have the means $\mu_+ = {mu_plus}$ and "
            r"$\mu_- = {mu_minus}$, and one covariance matrix $\Sigma = {Sigma}$. Find the log "
            r"odds $\ln (f_+(x) / f_-(x))$ at $x = {x}$, and the label, $+1$ or $-1$, that the "
            "Bayes rule assigns there.",
            mu_plus=format_vector(mu_plus),
            mu_minus=format_vector(mu_minus),
            Sigma=format_matrix(Sigma),
            x=format_vector(x),
        ),
        Message(
            "rule_solution",
            r"With $\Sigma^{{-1}} = {inverse}$, project on $w = \Sigma^{{-1}} (\mu_+ - \mu_-) = "
            "{w}$. The point projects to ${projection}$, and the midpoint of the means, "
            "${midpoint}$, to the threshold ${threshold}$. The log odds are the difference, "
            "${log_odds}$, so the label is ${label:+}$.",
            inverse=_format_inverse(Sigma),
            w=format_vector(w),
            projection=_compute_dot(w, x),
            midpoint=format_vector(midpoint),
            threshold=_compute_dot(w, midpoint),
            log_odds=log_odds,
            label=label,
        ),
        {"Sigma": Sigma, "mu_plus": mu_plus, "mu_minus": mu_minus, "x": x},
        {"log_odds": log_odds, "label": label},
    )
