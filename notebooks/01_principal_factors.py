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
# # Lesson 1. Principal factors
#
# **Goals.** After this lesson you can:
#
# - explain why the best flat picture of a sample comes from eigenvectors of its covariance matrix;
# - compute two principal factors, and the share of information that they keep;
# - read a scree plot and a biplot;
# - decide whether to standardise your variables.
#
# **Time:** about 50 minutes. **You need:** [lesson 0](00_start_here.ipynb), sections 0.3–0.5.
#
# **Steps:** a puzzle (1.1) → the method, on five points (1.2–1.4) → real data (1.5, 1.6) → a trap
# (1.7) → your own file (1.8).

# %%
import numpy as np
import pandas as pd

import labcore
from labcore.plots import illustrations as draw

# %% [markdown]
# ## 1.1 A puzzle
#
# Near Palmer Station in Antarctica, Kristen Gorman measured penguins. For each bird we have the
# length and depth of its bill, the length of its flipper, and its mass. We also know its species,
# but let us hide that for now.

# %%
penguins = labcore.load_dataset("penguins")
birds = penguins.drop(columns="species")
birds.head(3)

# %% [markdown]
# Each bird is a point in four dimensions, and a page has only two. We can plot two variables at a
# time, in six ways.

# %%
draw.all_pairs(birds)

# %% [markdown]
# Each picture uses two of the four numbers and throws the other two away. But look at the last
# one: flipper length and mass rise together, so they say almost the same thing twice. One number,
# "size", could replace both and leave room for something else.
#
# > **The puzzle.** We may look at the cloud from *any* side, not only along the axes. Which view
# > loses least? A pair of variables keeps half of the information. Guess how much the best view
# > keeps.

# %% [markdown]
# ## 1.2 Centring
#
# Start with a problem small enough to check by hand: five invented birds, with bill length and
# bill depth in millimetres. We want to replace the two numbers by one.

# %%
X = np.array([[41.0, 15], [43, 17], [44, 17], [45, 19], [47, 17]])
n, k = X.shape
X.mean(axis=0)

# %% [markdown]
# This is the mean $\bar x = \frac1n \sum_i x_i$, the centre of the cloud. It tells us *where* the
# cloud is, but nothing about how one bird differs from another. So we subtract it from every row.
# The result is the **centred** matrix $X_c$, with rows $x_i - \bar x$.

# %%
Xc = X - X.mean(axis=0)
Xc

# %%
draw.centring(X)

# %% [markdown]
# The shape of the cloud is the same, and its centre is now the origin. Every column of $X_c$ adds
# up to zero.

# %% [markdown]
# ## 1.3 The covariance matrix
#
# Choose a direction: a vector $c$ of length 1. Project each point on the line along $c$. The
# position of point $i$ on this line is its **score**,
#
# $$t_i = c^{\mathsf T} (x_i - \bar x), \qquad \text{or, for all points at once,} \qquad t = X_c\, c.$$
#
# > **Predict.** Here are three lines. On which one do the projections describe the birds best?

# %%
draw.projections(Xc, degrees=[0, 45, 90])

# %% [markdown]
# The thin segments are what the projection loses. By Pythagoras, for each point
#
# $$\lVert x_i - \bar x \rVert^2 = t_i^2 + (\text{lost segment})^2 .$$
#
# The left side does not depend on the line. So **to lose least is the same as to make the scores
# as spread out as possible**. We measure spread by the *variance*. The scores have mean zero, so
# their variance is $\frac{1}{n-1}\sum_i t_i^2$. This is the number "kept" above each picture, and
# "lost" is the same average for the segments. The two always add up to 7.

# %%
c = np.array([1, 1]) / np.sqrt(2)  # the line at 45 degrees
t = Xc @ c
print(f"variance of the scores: {t @ t / (n - 1):.2f}")

# %% [markdown]
# Why $n - 1$ and not $n$? We measure from the sample's own mean, which lies a little closer to the
# points than the true mean does. Dividing by $n - 1$ corrects for this.
#
# Must we go through all the points again for each new line? No. Put $t = X_c c$ into the variance:
#
# $$\frac{t^{\mathsf T} t}{n-1} = \frac{(X_c c)^{\mathsf T} (X_c c)}{n-1} = c^{\mathsf T} \, \frac{X_c^{\mathsf T} X_c}{n-1} \, c = c^{\mathsf T} \hat\Sigma\, c .$$
#
# The $k \times k$ matrix in the middle does not depend on $c$. It is the sample **covariance
# matrix**, $\hat\Sigma = X_c^{\mathsf T} X_c / (n - 1)$. The hat means "estimated from a sample".

# %%
S = Xc.T @ Xc / (n - 1)
S

# %% [markdown]
# On the diagonal stand the variances of the two variables, 5 and 2. We met them above, on the
# horizontal and the vertical line. Off the diagonal stands their *covariance*, the average product
# of the two centred variables. It is positive: a longer bill tends to be deeper.
#
# This one matrix knows the variance in **every** direction.

# %%
print(f"at 45 degrees: {c @ S @ c:.2f}")
draw.variance_by_angle(S)

# %% [markdown]
# ## 1.4 The eigenproblem
#
# The curve has a peak. With two variables we can find it by eye, but with thirty we need algebra:
#
# $$\text{maximise } c^{\mathsf T} \hat\Sigma\, c \quad \text{over all } c \text{ with } \lVert c \rVert = 1 .$$
#
# The matrix $\hat\Sigma$ is symmetric. So it has $k$ perpendicular unit eigenvectors
# $v_1, \dots, v_k$, with $\hat\Sigma v_j = \lambda_j v_j$. Number them so that
# $\lambda_1 \ge \lambda_2 \ge \dots \ge \lambda_k$, and write $c$ in this basis:
#
# $$c = \alpha_1 v_1 + \dots + \alpha_k v_k, \qquad \alpha_1^2 + \dots + \alpha_k^2 = \lVert c \rVert^2 = 1 .$$
#
# Then $\hat\Sigma c = \alpha_1 \lambda_1 v_1 + \dots + \alpha_k \lambda_k v_k$. Multiply by $c^{\mathsf T}$.
# Products of different eigenvectors are zero, and what remains is
#
# $$c^{\mathsf T} \hat\Sigma\, c = \alpha_1^2 \lambda_1 + \dots + \alpha_k^2 \lambda_k .$$
#
# This is a weighted average of the eigenvalues. An average is largest when all the weight is on
# the largest number, so the best choice is $\alpha_1 = 1$.
#
# - The **first principal factor** is $c = v_1$. The variance along it is $\lambda_1$.
# - A second axis must be perpendicular to the first, which means $\alpha_1 = 0$. The best that is
#   left is the **second principal factor** $d = v_2$, with variance $\lambda_2$.
#
# Most books say *principal components*, and call the method PCA. The lab says *principal factors*.
#
# > **Predict.** Solve $\det(\hat\Sigma - \lambda I) = (5 - \lambda)(2 - \lambda) - 4 = 0$ by hand.
# > Do the roots match the top and the bottom of the curve above?

# %%
values, vectors = np.linalg.eigh(S)
values.round(3)

# %% [markdown]
# They do. Remember that `eigh` puts the largest eigenvalue **last**, and the eigenvectors in
# **columns**. The sign of an eigenvector is arbitrary. To get the same result on every computer,
# `labcore` makes the entry of largest magnitude positive, and so do we.

# %%
c, d = vectors[:, -1], vectors[:, -2]
c, d = c * np.sign(c[0]), d * np.sign(d[1])
print("c =", c.round(3), "  d =", d.round(3))

# %%
draw.principal_axes(Xc, c, d)

# %% [markdown]
# The first factor, $c = (2, 1)/\sqrt5$, runs along the cloud, and the second runs across it. The
# entries of $c$ are the factor's **coefficients**. They are a recipe: "take two parts of length and
# one part of depth".

# %% [markdown]
# ## 1.5 Scores and the share
#
# The scores $X_c c$ and $X_c d$ are the coordinates of the points on the new axes. Their variances
# are the eigenvalues. Their covariance is $c^{\mathsf T} \hat\Sigma d = \lambda_2\, c^{\mathsf T} d = 0$, so the second
# factor repeats nothing of the first.

# %%
scores = np.column_stack([Xc @ c, Xc @ d])
np.allclose(np.cov(scores, rowvar=False), [[6, 0], [0, 1]])

# %% [markdown]
# The *total* variance is the sum of the diagonal of $\hat\Sigma$, its trace. The trace is also the
# sum of the eigenvalues: $5 + 2 = 6 + 1$. Turning the axes did not change the total. It only moved
# as much as possible into the first coordinate, which keeps $6/7$ of it.
#
# With $k$ variables and two factors, the **share of information** kept is
#
# $$q = \frac{\lambda_1 + \lambda_2}{\lambda_1 + \lambda_2 + \dots + \lambda_k} .$$
#
# ### Back to the penguins
#
# We cannot add grams to millimetres. So first we **standardise**: we divide each variable by its
# standard deviation, the square root of its variance. Now each of the four has variance 1, and any
# pair of them holds exactly half of the total. Then `labcore.factor1` does the steps of 1.2–1.4.

# %%
Z = birds / birds.std()  # unlike NumPy, pandas works by columns and divides by n - 1
c, d, q = labcore.factor1(Z)
print(f"q = {q:.1%}")

# %% [markdown]
# The best view keeps 88% of the variance, not 50%. Was your guess close? Here is that view, with
# the species shown at last.

# %%
draw.scores_by_group(Z, c, d, penguins["species"])

# %% [markdown]
# The method never saw the species, yet the Gentoo penguins stand apart. The coefficients tell us
# why.

# %%
pd.DataFrame({"c": c, "d": d}, index=birds.columns).round(2)

# %% [markdown]
# A bird has a high first score if it is heavy, with long flippers and a long but shallow bill. That
# describes a Gentoo. The second factor almost ignores the body and adds up the two sizes of the
# bill.
#
# Notice also what went badly: Adelie and Chinstrap overlap. "Information" here means *variance*,
# and nothing more. What you care about may lie in the 12% that was lost. Lesson 2 starts from there.

# %% [markdown]
# ## 1.6 Scree plot and biplot
#
# Are two factors enough? `labcore.pca` computes all $k$ of them, and a **scree plot** shows the
# share of each. (*Scree* is the loose stone at the foot of a cliff.) Keep the cliff, and drop the
# stones.

# %%
fit = labcore.pca(birds, standardize=True)
fit

# %%
labcore.plots.scree(fit)

# %% [markdown]
# The third factor would add only 9%, so two are a fair summary of the penguins.
#
# > **Predict.** The next data set has 30 measurements of cell nuclei for each of 569 tumours. Two
# > of its standardised variables hold 2/30 of the variance. How much do two factors hold?

# %%
tumours = labcore.load_dataset("breast_cancer").drop(columns="diagnosis")
tumour_fit = labcore.pca(tumours, standardize=True)
print(f"two factors: {tumour_fit.share[:2].sum():.0%}, seven: {tumour_fit.share[:7].sum():.0%}")
labcore.plots.scree(tumour_fit)

# %% [markdown]
# Two factors keep 63%, and seven keep 91%. Thirty variables shrink so well because many of them
# are strongly correlated: radius, perimeter and area all measure size. If the variables were
# uncorrelated, all the bars would be equal, and there would be nothing to gain.
#
# Back to the penguins. A **biplot** shows the observations and the variables in one picture.
# The points are the scores.
# Each arrow is a variable. Its coordinates are proportional to the variable's **loadings**: its
# coefficients in $c$ and $d$, multiplied by $\sqrt{\lambda_1}$ and $\sqrt{\lambda_2}$.

# %%
labcore.plots.biplot(fit, birds, penguins["species"])

# %% [markdown]
# | In the biplot | Means | Example |
# |:--|:--|:--|
# | A point lies far along an arrow | That variable is large for this bird | Gentoos are heavy |
# | Two arrows point the same way | The variables rise together | Flipper length and mass |
# | Two arrows make an obtuse angle | One falls when the other rises | Flipper length and bill depth |
# | Two arrows make a right angle | They are nearly uncorrelated | Bill length and bill depth, roughly |
#
# These rules are approximate, and work well only when $q$ is high.
# Check them against the *correlations*, which are the
# covariances of the standardised variables and lie between $-1$ and $1$.

# %%
birds.corr().round(2)

# %% [markdown]
# ## 1.7 What units do
#
# We standardised without much thought. What happens if we do not?
#
# > **Predict.** Mass is in grams, and the lengths are in millimetres. Which variable will lead the
# > first factor? And if we give the mass in kilograms?

# %%
in_kilograms = birds / [1, 1, 1, 1000]
c_grams, _, q_grams = labcore.factor1(birds)
c_kilograms, _, q_kilograms = labcore.factor1(in_kilograms)

# %%
print(f"q with grams: {q_grams:.3%}, with kilograms: {q_kilograms:.3%}")
pd.DataFrame({"c, grams": c_grams, "c, kilograms": c_kilograms}, index=birds.columns).round(3)

# %% [markdown]
# The birds are the same, and the answers are completely different. With grams, the first factor is
# simply the mass. With kilograms, the mass almost disappears. Both shares look excellent, and
# neither says much about penguins. The variances show why.

# %%
pd.DataFrame({"variance, grams": birds.var(), "variance, kilograms": in_kilograms.var()}).round(2)

# %% [markdown]
# Multiplying a variable by 1000 multiplies its variance by a million, and the method follows the
# variance. Standardising removes the units. The covariance matrix of standardised variables is the
# **correlation matrix**, so the two versions are called *covariance PCA* and *correlation PCA*.
#
# | Your variables | Use |
# |:--|:--|
# | Have different units | Correlation PCA: standardise first |
# | Have one unit, and a larger spread really matters more | Covariance PCA |
#
# > **Try it.** Change the unit of one variable with the slider. Which method notices, and where does
# > its first factor point when the numbers become very large? (The discriminant is the subject of
# > lesson 2.)

# %%
import labcore

labcore.demos.units()

# %% [markdown]
# ## 1.8 Your own data
#
# `labcore.read_table` reads CSV and text files, Excel and OpenDocument sheets, and MATLAB `.mat`
# files. Semicolons and decimal commas are fine. Keep one observation in each row.
#
# Drag your file into JupyterLab's file list, next to this notebook, and put its name in `path`.
# Until then, the cell reads the penguins' file.

# %%
from labcore.data.datasets import dataset_path

path = dataset_path("penguins")  # for your own file: path = "sample.xlsx"
table = labcore.read_table(path)
table.head(3)

# %% [markdown]
# Look at the table before you compute. The next cell keeps the numeric columns. If one of them is
# not a measurement (a row number, a year, a group code), remove it first with
# `table = table.drop(columns="name")`. If some values are missing, `table = table.dropna()` removes
# those rows.

# %%
measurements = table.select_dtypes("number")
labcore.pca(measurements, standardize=True)

# %% [markdown]
# ## Summary
#
# 1. **Centre** the data: $X_c$ has rows $x_i - \bar x$.
# 2. Form the **covariance matrix** $\hat\Sigma = X_c^{\mathsf T} X_c/(n-1)$. The variance along a unit vector
#    $c$ is $c^{\mathsf T} \hat\Sigma c$.
# 3. The **principal factors** $c$ and $d$ are the eigenvectors of its two largest eigenvalues.
# 4. The **scores** $X_c c$ and $X_c d$ give the flat picture that loses least.
# 5. The picture keeps the **share** $q = (\lambda_1 + \lambda_2)/\sum_j \lambda_j$ of the variance.
#
# The result depends on the units, so standardise variables of different kinds. The method knows
# nothing about groups.
#
# ## Notation
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $\bar x$ | `X.mean(axis=0)` | the mean, $k$ numbers |
# | $X_c$ | `Xc` | the centred data, $n \times k$ |
# | $\hat\Sigma$ | `S` | the sample covariance matrix, $k \times k$ |
# | $\lambda_1 \ge \lambda_2 \ge \dots$ | `values[::-1]` | its eigenvalues: the variances along the factors |
# | $c$, $d$ | `c`, `d` | the first and second principal factors, of length 1 |
# | $q$ | `q` | the share of the variance that $c$ and $d$ keep |
#
# **Next:** write `factor1` yourself in [exercise 1](../exercises/01_principal_factors.ipynb). Then
# read [lesson 2, Discriminant factors](02_discriminant_factors.ipynb).
