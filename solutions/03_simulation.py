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
# # Exercise 3. Simulation
#
# With real data you never know the right answer; with simulated data you choose it. You will write the lab's `modl`, draw two clouds with your variant's parameters, and look at them in three ways. This is the third task of the lab's assignment.
#
# **Before you start:** read [lesson 3](../notebooks/03_simulation.ipynb). **Time:** about 60 minutes.
#
# Replace each `...` with your own code, in as many lines as you need, and run the check below it. If you are stuck, run the `lab.hint(...)` named beside the check: each call tells you a little more.
#
# <!-- exercise: 03_simulation format=2 -->

# %%
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display

import labcore

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("03_simulation", VARIANT, NAME)

# %% [markdown]
# ## Write `modl`
#
# The checks try several dimensions $k$, not only 3. Use NumPy, SciPy and your own earlier function in this notebook: in these two, handing the work to `labcore` or scikit-learn earns nothing.
#
# <!-- part: write_modl -->

# %% [markdown]
# ### Task 3.1 · A square root of S (2 points)
#
# For a $k \times k$ covariance matrix `S`, return a matrix $R$ with $R^{\mathsf T} R = S$. There are many such matrices, and any of them is right.
#
# <!-- task: matrix_root -->


# %%
def matrix_root(S):
    """Return a matrix R (k × k) with R.T @ R equal to S."""
    # BEGIN SOLUTION: return ...
    values, vectors = np.linalg.eigh(S)
    return vectors @ np.diag(np.sqrt(values)) @ vectors.T
    # END SOLUTION


# %%
lab.check("matrix_root")  # stuck? lab.hint("matrix_root")

# %% [markdown]
# ### Task 3.2 · Draw from N(a, S) (2 points)
#
# Return $n$ independent draws from $N(a, S)$, one in each row:
#
# $$X = a + Z R ,$$
#
# where $Z$ is $n \times k$ with independent standard normal entries. Draw $Z$ from the generator `rng`, so that the same seed gives the same sample. The check asks for large samples and measures them; a right function fails it less than once in a million.
#
# <!-- task: modl -->


# %%
def modl(a, S, n, rng=None):
    """Return n draws (n × k) from N(a, S). rng is a seed, a generator or None."""
    rng = np.random.default_rng(rng)
    # BEGIN SOLUTION: return ...
    return a + rng.standard_normal((n, len(a))) @ matrix_root(S)
    # END SOLUTION


# %%
lab.check("modl")  # stuck? lab.hint("modl")

# %% [markdown]
# ## Two clouds, three views
#
# <!-- part: two_clouds_three_views -->

# %% [markdown]
# ### Task 3.3 · Simulate your two samples (1 point)
#
# Draw two independent samples of `n` rows each: `X` from $N(a_x, S_x)$ and `Y` from $N(a_y, S_y)$. Pass the generator `rng` to both calls, so that every run of the notebook gives the same samples. The check tests their distributions and their independence.
#
# <!-- task: samples -->

# %%
a_x, S_x, a_y, S_y, n = lab.data.simulation
lab.show(a_x=a_x, S_x=S_x, a_y=a_y, S_y=S_y, n=n)

# %%
rng = np.random.default_rng(lab.data.number)

# BEGIN SOLUTION: X, Y = ..., ...
X, Y = modl(a_x, S_x, n, rng), modl(a_y, S_y, n, rng)
# END SOLUTION

# %%
lab.check("samples")  # stuck? lab.hint("samples")

# %% [markdown]
# ### Task 3.4 · Verify a sample (1 point)
#
# Did you get what you asked for? Compute `mean_error`, the largest absolute difference between an entry of the mean of `X` and of `a_x`; and `cov_error`, the same for the covariance matrix of `X` (over $n - 1$ or $n$) and `S_x`.
#
# <!-- task: verify -->

# %%
# BEGIN SOLUTION: mean_error, cov_error = ..., ...
mean_error = np.abs(X.mean(axis=0) - a_x).max()
cov_error = np.abs(np.cov(X, rowvar=False) - S_x).max()
# END SOLUTION
lab.show(mean_error=mean_error, cov_error=cov_error)

# %%
lab.check("verify")  # stuck? lab.hint("verify")

# %% [markdown]
# ### Task 3.5 · Three views (3 points)
#
# Make one `figure` with three panels that show both samples:
#
# 1. as clouds in three dimensions;
# 2. on the plane of the two principal factors of both samples together;
# 3. on the plane of two discriminant factors.
#
# Put the discriminant plane to the right of the principal one, or below it. Draw `X` with stars and `Y` with squares, and label every axis; the check accepts any markers or colours that tell the samples apart. You have written the routines already, so here you may call `labcore.factor1`, and `labcore.discr0` or `labcore.discr1`.
#
# <!-- task: views -->


# %%
# BEGIN SOLUTION: figure = ...
def draw_plane(ax, u, v, kind):
    ax.scatter(X @ u, X @ v, marker="*", label="X")
    ax.scatter(Y @ u, Y @ v, marker="s", s=14, label="Y")
    ax.set(xlabel="first factor", ylabel="second factor", title=f"{kind} plane")
    ax.set_aspect("equal", adjustable="datalim")


figure = plt.figure(figsize=(12, 4), layout="constrained")
space = figure.add_subplot(1, 3, 1, projection="3d")
space.scatter(*X.T, marker="*", label="X")
space.scatter(*Y.T, marker="s", s=14, label="Y")
space.set(xlabel="$x_1$", ylabel="$x_2$", zlabel="$x_3$", title="Two clouds", aspect="equal")
space.set_box_aspect(space.get_box_aspect(), zoom=0.85)  # leaves room for the third label
space.legend()
draw_plane(figure.add_subplot(1, 3, 2), *labcore.factor1(np.vstack([X, Y]))[:2], "Principal")
draw_plane(figure.add_subplot(1, 3, 3), *labcore.discr0(X, Y)[:2], "Discriminant")
plt.show()
# END SOLUTION

# %%
lab.check("views")  # stuck? lab.hint("views")

# %% [markdown]
# ## Turn the clouds
#
# Once you have `X` and `Y`, the next cell shows them with both planes drawn in. Drag the picture to turn it, and look for the view in which the gap between the clouds is widest.
#
# <!-- part: turn_the_clouds -->

# %%
if X is not ... and Y is not ...:
    display(labcore.demos.rotating_clouds(X, Y))

# %% [markdown]
# ## Conclude
#
# <!-- part: conclude -->

# %% [markdown]
# ### Task 3.6 · Conclusion on the three views (2 points)
#
# In three to five sentences:
#
# 1. Are your `mean_error` and `cov_error` as small as `n` rows allow? How would you tell chance from a fault in `modl`?
# 2. Which plane separates your samples better, and what is it about the clouds' shapes and centres that makes it so?
#
# <!-- task: conclusion -->

# %% [markdown]
# **Answer 3.6.**
# <!-- answer: conclusion placeholder=6b5e8a6e -->
# With 100 rows a mean is uncertain by about $\sqrt{S_{jj}/n} \approx 0.1$, and an entry of the covariance matrix by up to 0.2, so errors of this size are chance. Chance shrinks like $1/\sqrt n$ and a fault does not: I would draw 100 times as many rows and expect errors a tenth as large.
#
# My centres are 4 apart, which is more than the spread of either cloud, so the first principal factor already runs roughly from one to the other and the principal plane shows two groups. It is chosen for total variance, though, and the clouds come close on it. The discriminant plane leans towards the direction in which the clouds are thin, and puts the whole gap on its first axis.

# %% [markdown]
# **Rubric.**
#
# - **1** Compares the errors with a yardstick such as $1/\sqrt n$, or proposes a larger sample. <!-- item: yardstick -->
# - **0.5** Compares the planes as their own figure shows them. <!-- item: own_planes -->
# - **0.5** Explains the difference by variance against separation. <!-- item: difference -->
#
# In every variant but 0, the samples overlap on the principal plane.
#
# <!-- rubric: conclusion -->

# %% [markdown]
# Stuck? Run `lab.hint("conclusion")` in a new cell.
#
# <!-- hint: conclusion -->

# %% [markdown]
# ## Your progress
#
# Before you hand in this `.ipynb` file, save it and run `labcore check` in a terminal (*File ▸ New ▸ Terminal*): it runs the notebook from the top, as the grader will.
#
# <!-- part: your_progress -->

# %%
lab.progress()

# %% [markdown]
# Next: [lesson 4](../notebooks/04_classification.ipynb).
#
# <!-- given: next_lesson_4_notebooks_04_classification -->
