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
# # Lesson 3. Simulation
#
# **Goals.** After this lesson you can:
#
# - draw a normal sample with any given mean and covariance matrix;
# - tell a fault in a simulation from ordinary chance;
# - show two clouds in space, on the principal plane and on a discriminant plane.
#
# **Time:** about 45 minutes. **You need:** lessons [1](01_principal_factors.ipynb) and
# [2](02_discriminant_factors.ipynb).
#
# **Steps:** a puzzle (3.1) → the recipe (3.2, 3.3) → testing it (3.4, 3.5) → the lab's figure (3.6).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import labcore
from labcore.plots import illustrations as draw

# %% [markdown]
# ## 3.1 A puzzle
#
# With real data we never know the true answer, so we cannot be sure that a method found it. With
# simulated data we *choose* the answer. Let us make 500 more birds like the five of lesson 1: normal,
# with mean $a$ and covariance matrix $S$. This distribution is written $N(a, S)$.
#
# The computer gives us only **standard normal noise**: independent numbers with mean 0 and variance 1.
# We fill a matrix $Z$ with them.

# %%
a, S = np.array([44.0, 17]), np.array([[5.0, 2], [2, 2]])
rng = np.random.default_rng(3)  # a generator of random numbers; see 3.3
Z = rng.standard_normal((500, 2))

# %% [markdown]
# For one variable the recipe is well known: multiply the noise by the standard deviation, and add
# the mean. Here are three attempts to do the same for two variables.
#
# > **Predict.** A right sample has the shape of the ellipse, with about 95% of its points inside. Which
# > attempt is right?

# %%
attempts = {
    "Z * standard deviations": a + Z * np.sqrt(np.diag(S)),
    "Z @ S": a + Z @ S,
    "Z @ np.sqrt(S)": a + Z @ np.sqrt(S),
}
draw.against_ellipse(attempts, a, S)

# %% [markdown]
# None of them. The first has the right variances, but no correlation. The second is far too long.
# The third takes the root of each *entry* of $S$, and is too thin.
#
# > **The puzzle.** Which matrix plays the part of the standard deviation?

# %% [markdown]
# ## 3.2 A square root of S
#
# Multiply the noise by any $k \times k$ matrix $R$, and see what happens to its covariance. The
# columns of $Z$ have mean 0 and variance 1, and are uncorrelated. So for a large sample
# $Z^{\mathsf T} Z / n \approx I$, and the covariance matrix of $ZR$ is
#
# $$\frac{(ZR)^{\mathsf T} (ZR)}{n} = R^{\mathsf T} \, \frac{Z^{\mathsf T} Z}{n} \, R \approx R^{\mathsf T} R .$$
#
# So we need a matrix with $R^{\mathsf T} R = S$. It is called a **square root** of $S$. Now we can see why the
# second attempt failed: its covariance was $S^{\mathsf T} S = S^2$.
#
# Lesson 1 gives us a root. Put the eigenvectors of $S$ in the columns of $V$, and the eigenvalues on
# the diagonal of $\Lambda$. Then $SV = V\Lambda$ and $V^{-1} = V^{\mathsf T}$, so
#
# $$S = V \Lambda V^{\mathsf T} = (\Lambda^{1/2} V^{\mathsf T})^{\mathsf T} \, (\Lambda^{1/2} V^{\mathsf T}), \qquad R = \Lambda^{1/2} V^{\mathsf T} .$$
#
# $\Lambda$ is diagonal, and for a diagonal matrix we *may* take the root of each entry. The eigenvalues
# are variances, so none is negative.

# %%
values, V = np.linalg.eigh(S)
R = np.diag(np.sqrt(values)) @ V.T
np.allclose(R.T @ R, S)

# %% [markdown]
# Read $Z \Lambda^{1/2} V^{\mathsf T}$ from left to right. Take a round cloud, **stretch** it along the axes, and
# **turn** it into place. This is principal component analysis, run backwards.

# %%
draw.stretch_and_turn(Z, S)

# %% [markdown]
# A positive number has two square roots, but a matrix has many. We may turn the noise before we start, because
# a round cloud stays round. Turning it by $V$ gives the **symmetric root** $V \Lambda^{1/2} V^{\mathsf T}$, which
# MATLAB calls `sqrtm`. Another popular choice is the triangular **Cholesky** factor.

# %%
symmetric = V @ R
L = np.linalg.cholesky(S)  # NumPy's factor satisfies L @ L.T == S
print(symmetric.round(2), L.round(2), sep="\n\n")

# %% [markdown]
# > **Predict.** We need $R^{\mathsf T} R = S$. Is `L` a root in our sense, or is `L.T`?

# %%
for name, root in [("symmetric", symmetric), ("L", L), ("L.T", L.T)]:
    print(f"{name:10}", np.allclose(root.T @ root, S))

# %% [markdown]
# Only `L.T`. Our observations are rows, so the root multiplies from the right, and many books have it
# the other way round. Always test `R.T @ R`.

# %% [markdown]
# ## 3.3 Drawing the sample
#
# Adding $a$ to every row moves the centre and leaves the covariance alone. A linear function of normal
# variables is again normal. So the whole recipe is
#
# $$X = a + Z R, \qquad R^{\mathsf T} R = S .$$

# %%
X = a + Z @ symmetric
draw.against_ellipse({"Z @ R": X}, a, S)

# %% [markdown]
# The lab calls this routine `modl(a, S, n)`. In Python it takes one more argument, the source of
# randomness. `np.random.default_rng` accepts three kinds of source, and so does `labcore.modl`.
#
# | `rng` is | You get |
# |:--|:--|
# | `None` | New numbers on every run |
# | A whole number, the *seed* | The same numbers on every run, so that others can repeat your work |
# | A generator | The *next* numbers from that generator |
#
# > **Predict.** We want two *independent* samples, and we want to be able to repeat them. Is it right
# > to give both calls the same seed?

# %%
first, second = labcore.modl(a, S, 500, rng=7), labcore.modl(a + 10, S, 500, rng=7)
print(f"correlation between the samples: {np.corrcoef(first[:, 0], second[:, 0])[0, 1]:.2f}")

# %% [markdown]
# No. Both calls used the same noise, so the second sample is a shifted copy of the first. Make **one
# generator**, and pass it to both calls.

# %%
rng = np.random.default_rng(7)
first, second = labcore.modl(a, S, 500, rng), labcore.modl(a + 10, S, 500, rng)
print(f"correlation between the samples: {np.corrcoef(first[:, 0], second[:, 0])[0, 1]:.2f}")

# %% [markdown]
# ## 3.4 Verifying the sample
#
# Did we get what we asked for? Compare the sample's mean and covariance with $a$ and $S$.

# %%
mean_gap, cov_gap = X.mean(axis=0) - a, np.cov(X, rowvar=False) - S
print(mean_gap.round(2), cov_gap.round(2), sep="\n\n")

# %% [markdown]
# The errors are not zero, and they should not be: the sample is random. To judge them we need a
# yardstick. The **standard error** of an estimate is its typical distance from the truth. For a normal
# sample of $n$ rows,
#
# $$\text{s.e.}(\bar x_j) = \sqrt{\frac{S_{jj}}{n}}, \qquad \text{s.e.}(\hat\Sigma_{ij}) = \sqrt{\frac{S_{ii} S_{jj} + S_{ij}^2}{n - 1}} .$$
#
# The first formula holds because variances of independent terms add: the sum of $n$ values has variance
# $n S_{jj}$, and dividing it by $n$ divides the variance by $n^2$. The second is the same idea for an
# average of products. Let us measure each error in standard errors.

# %%
n, variances = len(X), np.diag(S)
mean_se = np.sqrt(variances / n)
cov_se = np.sqrt((np.outer(variances, variances) + S**2) / (n - 1))

# %%
print(f"worst mean:       {np.abs(mean_gap / mean_se).max():.1f} standard errors")
print(f"worst covariance: {np.abs(cov_gap / cov_se).max():.1f} standard errors")

# %% [markdown]
# For the worst of several entries, anything up to 3 is ordinary. More than 4 almost never happens by
# chance, so it means a fault. In between, draw another sample. Ours passes.
#
# There is a second test, which needs no formula: **take a larger sample**.
#
# > **Predict.** We give 100 times more rows to the right root, and to the wrong root `L`. What happens
# > to each error?

# %%
draw.error_by_size({"right root": symmetric, "wrong root, L": L}, S)

# %% [markdown]
# Errors of chance shrink like $1/\sqrt n$: the right root gains one decimal digit for every 100 times more
# rows. A fault stays: the wrong root stops improving.
# With a few dozen rows the two are hard to tell apart, so test a simulation on a large sample.

# %% [markdown]
# ## 3.5 The slip in the printed listing
#
# Let us use these tests on the `modl` that is printed in the lab's handout. We take the lab's own
# parameters, in three dimensions, and a million rows.

# %%
from labcore import as_printed
from labcore.ports import lab_parameters

a_x, S_x, a_y, S_y = lab_parameters()
printed, correct = as_printed.modl(a_x, S_x, 10**6, rng=1), labcore.modl(a_x, S_x, 10**6, rng=1)

# %%
found = {"asked for": np.diag(S_x), "correct": correct.var(axis=0), "printed": printed.var(axis=0)}
pd.DataFrame(found, index=["variance 1", "variance 2", "variance 3"]).round(2)

# %% [markdown]
# The printed program is far off. It multiplies the noise by the eigenvalues $\Lambda$, *and then* by the
# symmetric root $R$. So it stretches twice, and by 3.2 its covariance is
# $(\Lambda R)^{\mathsf T} (\Lambda R) = R \Lambda^2 R$. We can predict its wrong variances without any simulation.

# %%
values, V = np.linalg.eigh(S_x)
twice = np.diag(values) @ V @ np.diag(np.sqrt(values)) @ V.T
np.diag(twice.T @ twice).round(2)

# %% [markdown]
# > **Predict.** Suppose that you had tested the listing only with $S = I$. Would you have found the slip?

# %%
as_printed.modl([0, 0, 0], np.eye(3), 10**5, rng=1).var(axis=0).round(1)

# %% [markdown]
# No: all the eigenvalues are 1, and the extra stretch does nothing. Test your own programs on inputs
# that have nothing special about them.

# %% [markdown]
# ## 3.6 Three views of two clouds
#
# The lab's program `modelir` draws two samples of 100 points, centred at $(0, -2, 0)$ and $(0, 2, 0)$.
# Their covariance matrices are $S_X = P^{\mathsf T} Q P$ and $S_Y = P Q P^{\mathsf T}$. The diagonal matrix
# $Q = \operatorname{diag}(1, 2, 0.1)$ sets the shape: a flat pancake. The orthogonal matrix $P$ tilts it,
# one way for $X$ and the opposite way for $Y$. ($P$ holds the eigenvectors of a correlation matrix with
# $r_{12} = 0.5$, $r_{23} = 0.3$ and $r_{13} = 0.4$. These numbers only choose the tilt.)
#
# The figure shows the clouds in space, on the principal plane of both together, and on the planes of the
# two discriminant approaches.

# %%
labcore.modelir(rng=1)

# %% [markdown]
# Read the figure panel by panel.
#
# - **In space**, what you see depends on where you stand.
# - **The principal plane** shows two groups here. The centres are so far apart that the gap between them
#   is itself the main source of variance. That is luck, as the penguins of 2.1 showed.
# - **The two discriminant planes** put the whole gap on the horizontal axis. The samples have equal sizes,
#   so this axis is the same in both (2.5). Only the vertical axes differ.
#
# A plane is easier to understand when you see it in space.
#
# > **Try it.** Drag the picture. Find a view in which a pancake looks like a line. Then look straight at
# > each plane: do you recognise the panels above?

# %%
rng = np.random.default_rng(1)
X, Y = labcore.modl(a_x, S_x, 100, rng), labcore.modl(a_y, S_y, 100, rng)
labcore.demos.rotating_clouds(X, Y)

# %% [markdown]
# > **Try it.** Now change the parameters. Bring the centres closer, or press "PCA misses the gap". Which
# > panel loses the gap first? Then switch to the printed listings: what happens to the clouds?

# %%
import labcore

labcore.demos.four_panels()

# %% [markdown]
# ### Drawing the panels yourself
#
# Section 0.6 made flat panels. To mix flat and 3-D panels, make an empty figure and add them one at a
# time. `add_subplot(1, 2, 1)` means "1 row, 2 columns, panel number 1". Here is one sample in space and
# from above.

# %%
figure = plt.figure(figsize=(9, 4))
figure.subplots_adjust(wspace=0.5)  # room between the panels
space = figure.add_subplot(1, 2, 1, projection="3d")
space.scatter(X[:, 0], X[:, 1], X[:, 2], marker="*")
space.set(xlabel="$x_1$", ylabel="$x_2$", zlabel="$x_3$", title="In space", aspect="equal")

u, v = np.array([1, 0, 0]), np.array([0, 1, 0])  # any two directions will do
flat = figure.add_subplot(1, 2, 2)
flat.scatter(X @ u, X @ v, marker="*")
flat.set(xlabel="along u", ylabel="along v", title="From above", aspect="equal")
draw.show(figure, "One cloud of stars, in space and seen from above.")  # or simply plt.show()

# %% [markdown]
# Set `aspect="equal"` *after* you have drawn the points. Without it, matplotlib stretches each axis to
# fill the box, and a long cloud looks round.

# %% [markdown]
# ## Summary
#
# - Standard normal noise times $R$ has covariance $R^{\mathsf T} R$. So $X = a + ZR$, with $R^{\mathsf T} R = S$, is a sample
#   from $N(a, S)$.
# - A root comes from the eigenvectors or from the Cholesky factor, never from `np.sqrt(S)`.
# - For independent samples that you can repeat, make one generator and use it for all of them.
# - Errors of chance shrink like $1/\sqrt n$, and faults do not. Test on a large sample, with an $S$ that
#   has nothing special about it.
#
# ## Notation
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $N(a, S)$ | `a`, `S` | the normal population with mean $a$ and covariance matrix $S$ |
# | $\bar x$, $\hat\Sigma$ | `X.mean(axis=0)`, `np.cov(X, rowvar=False)` | their estimates from a sample |
# | $Z$ | `rng.standard_normal((n, k))` | standard normal noise |
# | $V$, $\Lambda$ | `V`, `np.diag(values)` | the eigenvectors and eigenvalues of $S$ |
# | $R$ | `R` | a square root: $R^{\mathsf T} R = S$ |
#
# **Next:** write `modl` and draw the three views in [exercise 3](../exercises/03_simulation.ipynb). Then
# read [lesson 4, Classification](04_classification.ipynb).
