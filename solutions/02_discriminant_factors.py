# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     formats: ipynb,py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercise 2. Discriminant factors
#
# Your variant has two samples that look like one cloud on the principal plane. There is a direction along which they come apart, and you will find it by both of the lab's approaches: `discr0` and `discr1`.
#
# **Before you start:** read [lesson 2](../notebooks/02_discriminant_factors.ipynb). **Time:** about 90 minutes.
#
# Replace each `...` with your own code, in as many lines as you need, and run the check below it. If you are stuck, run the `lab.hint(...)` named beside the check: each call tells you a little more.
#
# <!-- exercise: 02_discriminant_factors format=2 -->

# %%
import matplotlib.pyplot as plt
import numpy as np
import scipy.linalg

import labcore

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("02_discriminant_factors", VARIANT, NAME)

# %% [markdown]
# ## Write `discr0` and `discr1`
#
# `X` is $n_1 \times k$ and `Y` is $n_2 \times k$, with a row for each observation, and $N = n_1 + n_2$. The checks try several sizes, so assume none. Use NumPy, SciPy and your own earlier functions in this notebook: in these four, handing the work to `labcore` or scikit-learn earns nothing.
#
# <!-- part: write_discr0_and_discr1 -->

# %% [markdown]
# ### Task 2.1 · The scatter matrices (2 points)
#
# Return `W, T`, the scatter within the samples and the total scatter:
#
# $$W = (n_1 - k)\,\hat\Sigma_1 + (n_2 - k)\,\hat\Sigma_2 , \qquad T = (N - k)\,\hat\Sigma .$$
#
# Here $\hat\Sigma_1$ and $\hat\Sigma_2$ are the covariance matrices of `X` and `Y`, and $\hat\Sigma$ is that of all $N$ rows together. You may use `np.cov`. The lab's other weighting, $W = \hat\Sigma_1 + \hat\Sigma_2$, is accepted too, here and in the tasks below, with this $T$ or with $T = \hat\Sigma$.
#
# <!-- task: scatter_matrices -->


# %%
def scatter_matrices(X, Y):
    """Return the scatter W within the two samples and their total scatter T, both k × k."""

    # BEGIN SOLUTION: return ...
    def scatter(sample):
        n, k = sample.shape
        return (n - k) * np.cov(sample, rowvar=False)

    return scatter(X) + scatter(Y), scatter(np.vstack([X, Y]))
    # END SOLUTION


# %%
lab.check("scatter_matrices")  # stuck? lab.hint("scatter_matrices")

# %% [markdown]
# ### Task 2.2 · Solve a pencil (2 points)
#
# For symmetric `B` and positive definite `A`, solve $Bv = \lambda A v$. Return `values, vectors`: the eigenvalues, largest first, and a matrix whose columns are the eigenvectors in the same order, each scaled to unit length. The first column then makes $v^{\mathsf T} B v \,/\, v^{\mathsf T} A v$ as large as it can be. `B` need not be positive definite, so an eigenvalue may be negative.
#
# <!-- task: solve_pencil -->


# %%
def solve_pencil(B, A):
    """Return the eigenvalues of Bv = λAv, largest first, and unit eigenvectors as columns."""
    # BEGIN SOLUTION: return ...
    values, vectors = scipy.linalg.eigh(B, A)
    vectors = vectors / np.linalg.norm(vectors, axis=0)
    # Optional: computers differ in the signs they pick, so make each largest entry positive.
    vectors = vectors * np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
    return values[::-1], vectors[:, ::-1]
    # END SOLUTION


# %%
lab.check("solve_pencil")  # stuck? lab.hint("solve_pencil")

# %% [markdown]
# ### Task 2.3 · Discriminant factors from total scatter (2 points)
#
# Return `c, d, r`: the two leading eigenvectors of $Tv = \lambda W v$, of any sign and length, and their share
#
# $$r = \frac{\lambda_1 + \lambda_2}{\lambda_1 + \dots + \lambda_k} .$$
#
# <!-- task: discr0 -->


# %%
def discr0(X, Y):
    """Return two discriminant directions c and d from the scatter matrices, and their share r."""
    # BEGIN SOLUTION: return ...
    W, T = scatter_matrices(X, Y)
    values, vectors = solve_pencil(T, W)
    return vectors[:, 0], vectors[:, 1], values[:2].sum() / values.sum()
    # END SOLUTION


# %%
lab.check("discr0")  # stuck? lab.hint("discr0")

# %% [markdown]
# ### Task 2.4 · Discriminant factors from the centres (2 points)
#
# The other approach pushes the centres apart. With $m = \bar y - \bar x$, return `c, d`: the two leading eigenvectors of
#
# $$(m m^{\mathsf T} + \varepsilon I)\,v = \lambda W v .$$
#
# Take $\varepsilon$ small beside $m^{\mathsf T} m$, say $10^{-8}$ times it, or work out the limit $\varepsilon \to 0$ exactly. Follow the formula, not the printed listing, whose slips are in section 2.8.
#
# <!-- task: discr1 -->


# %%
def discr1(X, Y):
    """Return two discriminant directions c and d from the distance between the centres."""
    # BEGIN SOLUTION: return ...
    W, _ = scatter_matrices(X, Y)
    m = Y.mean(axis=0) - X.mean(axis=0)
    between = np.outer(m, m) + 1e-8 * (m @ m) * np.eye(len(m))
    _, vectors = solve_pencil(between, W)
    return vectors[:, 0], vectors[:, 1]
    # END SOLUTION


# %%
lab.check("discr1")  # stuck? lab.hint("discr1")

# %% [markdown]
# ## Use them
#
# <!-- part: use_them -->

# %% [markdown]
# ### Task 2.5 · The factors of your two samples (1 point)
#
# This is the second task of the lab's assignment. Find `c`, `d` and `r` from the scatter matrices for the samples `X` and `Y` of your variant, as they are, without standardising.
#
# <!-- task: variant -->

# %%
X, Y = lab.data.pair

# BEGIN SOLUTION: c, d, r = ..., ..., ...
c, d, r = discr0(X, Y)
# END SOLUTION
lab.show(c=c, d=d, r=r)

# %%
lab.check("variant")  # stuck? lab.hint("variant")

# %% [markdown]
# ### Task 2.6 · Principal plane against discriminant plane (1 point)
#
# Make one `figure` with two panels. On the left, show `X` and `Y` on the principal plane of both samples together; on the right, on the plane of your `c` and `d`. Draw `X` with stars and `Y` with squares, and label the axes. The check looks at the points, the order of the panels and the labels, and accepts any markers or colours that tell the samples apart.
#
# You wrote `factor1` in exercise 1, so here you may call `labcore.factor1`.
#
# <!-- task: planes -->


# %%
# BEGIN SOLUTION: figure = ...
def draw_plane(ax, u, v, kind):
    ax.scatter(X @ u, X @ v, marker="*", label="X")
    ax.scatter(Y @ u, Y @ v, marker="s", s=14, label="Y")
    ax.set(xlabel="first factor", ylabel="second factor", title=f"{kind} plane")
    ax.set_aspect("equal", adjustable="datalim")


figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
draw_plane(left, *labcore.factor1(np.vstack([X, Y]))[:2], "Principal")
draw_plane(right, c, d, "Discriminant")
left.legend()
plt.show()
# END SOLUTION

# %%
lab.check("planes")  # stuck? lab.hint("planes")

# %% [markdown]
# ### Task 2.7 · Weights in the iris data (1 point)
#
# Two species of iris (Anderson and Fisher; UCI repository, CC BY 4.0) are hard to tell apart. Which of their four measurements help most? Divide each variable by its standard deviation over both species together, and keep the first direction of your `discr0` in `weights`.
#
# <!-- task: iris -->

# %%
iris = labcore.load_dataset("iris").set_index("species")
versicolor, virginica = iris.loc["versicolor"].to_numpy(), iris.loc["virginica"].to_numpy()
# The columns are sepal length, sepal width, petal length and petal width.

# BEGIN SOLUTION: weights = ...
scale = np.vstack([versicolor, virginica]).std(axis=0, ddof=1)
weights = discr0(versicolor / scale, virginica / scale)[0]
# END SOLUTION
lab.show(weights=weights)

# %%
lab.check("iris")  # stuck? lab.hint("iris")

# %% [markdown]
# ### Task 2.8 · Conclusion on discriminant factors (2 points)
#
# In four to six sentences:
#
# 1. What does the discriminant plane show that the principal plane hides, and why?
# 2. Does your `r` mean that the rest of the separation is lost? What does the second factor add?
# 3. Which measurements separate the two irises, and why did you standardise before saying so?
#
# <!-- task: conclusion -->

# %% [markdown]
# **Answer 2.8.**
# <!-- answer: conclusion placeholder=6b5e8a6e -->
# On the principal plane my samples overlap, because the directions of greatest variance are those along which both clouds are long, and the centres differ across them. Dividing by $W$ favours directions in which the clouds are thin: along $c$ the centres are 2.7 apart, while each cloud has a standard deviation under 0.8.
#
# The share $r = 0.67$ does not mean that 33% of the separation is lost. Two centres define one direction, and along $d$ they differ by less than 0.01; the other eigenvalues are near 1, which means no separation, yet they add to the denominator. The second factor only spreads the points out and shows that the clouds differ in width.
#
# For the irises, petal length (0.69) and petal width (0.63) matter most, and the sepals enter with smaller weights of the opposite sign. Without standardising, a coefficient would also reflect how little its variable varies.

# %% [markdown]
# **Rubric.**
#
# - **0.5** Explains the two planes by variance against separation relative to the scatter within. <!-- item: two_planes -->
# - **0.5** Has a legible figure that tells the samples apart. <!-- item: figure -->
# - **0.5** Says that all separation of the centres is in the first factor, whatever $r$ is. <!-- item: first_factor -->
# - **0.5** Names the petal measurements and says why weights need a common scale. <!-- item: petals -->
#
# <!-- rubric: conclusion -->

# %% [markdown]
# Stuck? Run `lab.hint("conclusion")` in a new cell.
#
# <!-- hint: conclusion -->

# %% [markdown]
# ## If you were given a file
#
# This part carries no points. Put the file (CSV, text, Excel, ODS or `.mat`) in this folder, and type its name and that of the column which tells the two samples apart. Samples on two sheets need no such column, nor do samples in two files, which you type as `["x.csv", "y.csv"]`. The cell runs your `discr0` on the measurements, and the result goes into your report. Hand the file in together with the notebook. If a message asks for an option, such as `sheet="Data"`, add it after `LEAVE_OUT` in the call.
#
# <!-- part: if_you_were_given_a -->

# %%
DATA_FILE = ""  # such as "two_samples.xlsx"
GROUP = "group"
LEAVE_OUT = []  # columns that are not measurements, such as ["id"]

if DATA_FILE:
    from labcore.workbook import given

    given_X, given_Y = given.read_samples(DATA_FILE, GROUP, LEAVE_OUT)
    given_c, given_d, given_r = discr0(given_X, given_Y)
    lab.show(c=given_c, d=given_d, r=given_r)

# %% [markdown]
# ## Your progress
#
# Before you hand in this `.ipynb` file, save it and run `labcore check` in a terminal (*File ▸ New ▸ Terminal*): it runs the notebook from the top, as the grader will.
#
# <!-- part: your_progress -->

# %%
lab.progress()

# %% [markdown]
# Next: [lesson 3](../notebooks/03_simulation.ipynb).
#
# <!-- given: next_lesson_3_notebooks_03_simulation -->
