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
# # Lesson 2. Discriminant factors
#
# **Goals.** After this lesson you can:
#
# - turn "separate two groups" into a ratio of quadratic forms, and the ratio into an eigenproblem;
# - compute discriminant factors by both approaches of the lab;
# - read their coefficients as weights;
# - say what the second factor and the share mean, and what they do not mean.
#
# **Time:** about 70 minutes. **You need:** [lesson 1](01_principal_factors.ipynb).
#
# **Steps:** a puzzle (2.1) → the mathematics (2.2, 2.3) → two approaches (2.4, 2.5) → reading the
# result (2.6, 2.7) → the printed programs (2.8) → your own file (2.9).

# %%
import numpy as np
import pandas as pd
import scipy.linalg

import labcore
from labcore.plots import illustrations as draw

# %% [markdown]
# ## 2.1 A puzzle
#
# In lesson 1, Adelie and Chinstrap penguins overlapped. Let us give them a second chance, and look
# at these two species alone.

# %%
penguins = labcore.load_dataset("penguins").set_index("species")
adelie, chinstrap = penguins.loc["Adelie"].to_numpy(), penguins.loc["Chinstrap"].to_numpy()
names = ["Adelie", "Chinstrap"]
print(adelie.shape, chinstrap.shape)

# %% [markdown]
# We want **one number for each bird** that tells the species apart. The natural candidate is the
# score on the first principal factor, because it keeps more variance than any other. We standardise
# the two samples (2.6 has the details), put them together, and try it.

# %%
X, Y = labcore.standardize(adelie, chinstrap)
principal, _, _ = labcore.factor1(np.vstack([X, Y]))
draw.shadows(X, Y, {"First principal factor": principal}, names)

# %% [markdown]
# The markers at the top show the two means. They differ, but the histograms overlap almost everywhere.
# The first factor measures overall size, and each species has large and small birds. The
# direction of largest spread is not the direction of the *difference*.
#
# > **The puzzle.** Are these species simply too much alike? Or is there a direction in which the two
# > histograms move apart? If there is, how do we find it?
#
# Get a feeling for the problem in two dimensions first.
#
# > **Try it.** Turn the line until the histograms overlap least. Is the variance largest there?
# > Does the line pass through the two centres?

# %%
import labcore

labcore.demos.turn_the_line()

# %% [markdown]
# ## 2.2 Scatter matrices
#
# Take the five invented birds of lesson 1. Add five birds of another species, whose bills are just
# as long but 3 mm deeper. The vector from one centre to the other is $m = \bar y - \bar x$.

# %%
X = np.array([[41.0, 15], [43, 17], [44, 17], [45, 19], [47, 17]])
Y = X + [0, 3]
m = Y.mean(axis=0) - X.mean(axis=0)
m

# %% [markdown]
# > **Predict.** The species differ only in depth. So is the vertical line the best one to project on?

# %%
draw.two_projections(X, Y, degrees=[90, 112])

# %% [markdown]
# No. On the vertical line the centres are as far apart as they can be, but the groups overlap. On
# the tilted line the centres are a little closer, but each group is tighter, and they come apart. So we want two
# things at once: **centres far apart**, and **each cloud tight**.
#
# We know how to measure tightness. Along $c$, the clouds have variances $c^{\mathsf T} \hat\Sigma_1 c$ and
# $c^{\mathsf T} \hat\Sigma_2 c$. Add them, with more weight for the larger sample. The result is $c^{\mathsf T} W c$,
# where $W$ is the **scatter within** the clouds:
#
# $$W = (n_1 - k)\,\hat\Sigma_1 + (n_2 - k)\,\hat\Sigma_2 .$$

# %%
(n1, k), n2 = X.shape, len(Y)
W = (n1 - k) * np.cov(X, rowvar=False) + (n2 - k) * np.cov(Y, rowvar=False)
W

# %% [markdown]
# The weights $n - k$ are the lab's choice. Most books use $n - 1$, and the lab also offers
# $W = \hat\Sigma_1 + \hat\Sigma_2$. For samples of equal size all three give the same directions,
# because they differ only by a constant factor.
#
# The **total scatter** $T$ forgets the groups. It comes from the covariance matrix $\hat\Sigma$ of
# all $N = n_1 + n_2$ points together:
#
# $$T = (N - k)\,\hat\Sigma .$$

# %%
T = (n1 + n2 - k) * np.cov(np.vstack([X, Y]), rowvar=False)
T.round(2)

# %% [markdown]
# Compare the two matrices. Most entries of $T$ are a little larger than those of $W$, but the entry
# for depth is almost three times as large. $W$ measures each point from the centre of its own cloud.
# $T$ measures it from the common centre, so $T$ also sees the gap between the clouds.

# %% [markdown]
# ## 2.3 From a ratio to a pencil
#
# We want one quadratic form to be small and another to be large. Call them $c^{\mathsf T} A c$ and $c^{\mathsf T} B c$,
# where $A$ is positive definite and $B$ is symmetric. For us $A$ is always $W$, and we will try two
# choices of $B$. To ask for both things at once, maximise the ratio
#
# $$J(c) = \frac{c^{\mathsf T} B c}{c^{\mathsf T} A c} .$$
#
# **Step 1. Fix the denominator.** If we double $c$, both forms grow four times, and $J$ stays the
# same. Only the direction matters. So we may choose the length that makes $c^{\mathsf T} A c = 1$, and
# maximise $c^{\mathsf T} B c$ on this ellipse. Here is the picture for $A = W$ and $B = T$.

# %%
draw.touching_curves(T, W)

# %% [markdown]
# **Step 2. Write the Lagrange function.** Walk along the dark ellipse. While you *cross* the grey
# level curves of $c^{\mathsf T} B c$, you can still go higher. At the best point the two curves *touch*, so
# their gradients are parallel. Lagrange's method says the same in a formula: the gradient of
#
# $$L(c, \lambda) = c^{\mathsf T} B c - \lambda\,(c^{\mathsf T} A c - 1)$$
#
# must be zero.
#
# **Step 3. Differentiate.** For a small step $h$, we have
# $(c + h)^{\mathsf T} B (c + h) \approx c^{\mathsf T} B c + 2 h^{\mathsf T} B c$. So the gradient of $c^{\mathsf T} B c$ is $2Bc$, and that
# of $c^{\mathsf T} A c$ is $2Ac$. The condition $2Bc - 2\lambda A c = 0$ becomes
#
# $$B c = \lambda A c .$$
#
# This is the eigenproblem of the **pencil** $\{B, A\}$, also called a *generalised* eigenproblem.
# With $A = I$, it is the problem of lesson 1.
#
# **Step 4. Choose among the solutions.** Multiply by $c^{\mathsf T}$ to get $c^{\mathsf T} B c = \lambda\, c^{\mathsf T} A c$.
# So $\lambda = J(c)$: **the eigenvalue is the ratio itself**, and we want the largest one.
#
# The lab's text fixes $c^{\mathsf T} B c$ and minimises $c^{\mathsf T} A c$. It gets the pencil $\{A, B\}$, whose
# eigenvalues are $1/\lambda$, and takes the *smallest*. The vector is the same.
#
# SciPy's `eigh` solves a pencil if you give it two matrices, the numerator first.

# %%
values, vectors = scipy.linalg.eigh(T, W)
c = vectors[:, -1]  # the eigenvalues rise, as in NumPy
print("eigenvalues:", values.round(3), f"  J(c) = {(c @ T @ c) / (c @ W @ c):.3f}")

# %% [markdown]
# SciPy scales each vector so that $c^{\mathsf T} A c = 1$, but the lab wants length 1, so we divide by the
# length. (`np.linalg.norm(vectors, axis=0)` gives the lengths of all the columns at once.) We also choose
# the sign that makes $c$ point from $X$ towards $Y$.

# %%
c = c / np.linalg.norm(c) * np.sign(c @ m)
print("c =", c.round(3), f"  at {np.degrees(np.arctan2(c[1], c[0])):.0f} degrees")

# %% [markdown]
# This is the tilted line of 2.2. Two remarks for later.
#
# - The equation is the same as $A^{-1} B c = \lambda c$, so `np.linalg.eig(np.linalg.solve(A, B))`
#   also works. But $A^{-1}B$ is not symmetric: use `eig`, not `eigh`, take `.real` of its
#   results, and sort them.
# - Two eigenvectors $c$ and $d$ of a pencil are usually **not** perpendicular. Instead,
#   $d^{\mathsf T} A c = 0$. (The number $d^{\mathsf T} B c$ equals both $\lambda_1 d^{\mathsf T} A c$ and $\lambda_2 d^{\mathsf T} A c$, and
#   $\lambda_1 \ne \lambda_2$.) For $A = W$, this says that the two scores are uncorrelated within the clouds.

# %% [markdown]
# ## 2.4 First approach: the distance between the centres
#
# After projection, the centres are $c^{\mathsf T} \bar y - c^{\mathsf T} \bar x = c^{\mathsf T} m$ apart. The square of this
# distance is a quadratic form: $(c^{\mathsf T} m)^2 = c^{\mathsf T} (m m^{\mathsf T})\, c$. So take $B = m m^{\mathsf T}$. This gives
# **Fisher's ratio**,
#
# $$J(c) = \frac{(c^{\mathsf T} m)^2}{c^{\mathsf T} W c} .$$
#
# Its pencil can be solved by hand. In $m m^{\mathsf T} c = \lambda W c$, the product $m^{\mathsf T} c$ is just a number.
# So $Wc$ is a multiple of $m$, and
#
# $$c \propto W^{-1} m .$$
#
# Read it like this: start from $m$, the line between the centres. Then $W^{-1}$ turns it away from
# the directions in which the clouds are wide.

# %%
c = np.linalg.solve(W, m)
(c / np.linalg.norm(c)).round(3)

# %% [markdown]
# It is the tilted line again. Now we can solve the puzzle. Compute $W$ and $m$ for the penguins.

# %%
X, Y = labcore.standardize(adelie, chinstrap)
(n1, k), n2 = X.shape, len(Y)
W = (n1 - k) * np.cov(X, rowvar=False) + (n2 - k) * np.cov(Y, rowvar=False)
m = Y.mean(axis=0) - X.mean(axis=0)

# %%
fisher = np.linalg.solve(W, m)
fisher = fisher / np.linalg.norm(fisher)
draw.shadows(X, Y, {"Principal factor": principal, "Discriminant factor": fisher}, names)

# %% [markdown]
# The birds and the measurements are the same, and now the species barely overlap. The difference was
# there all the time, but not in the direction of largest variance.
#
# ### A second direction
#
# For a flat picture we need a second vector $d$.
#
# > **Predict.** The matrix $m m^{\mathsf T}$ has rank 1. How many eigenvalues of the pencil are not zero?

# %%
values = scipy.linalg.eigvalsh(np.outer(m, m), W)  # eigenvalues only
np.abs(values).round(4)

# %% [markdown]
# Only one. Along every direction perpendicular to $m$ the centres coincide and $J = 0$, so the pencil
# cannot choose among these directions. The lab breaks the tie by **regularisation**. It adds a tiny
# multiple of the identity matrix:
#
# $$(m m^{\mathsf T} + \varepsilon I)\, v = \lambda W v .$$
#
# "Tiny" must mean tiny *beside* $m m^{\mathsf T}$, whatever the units are. So we take $\varepsilon$ as a small
# fraction of $m^{\mathsf T} m$.

# %%
epsilon = 1e-8 * (m @ m)
values, vectors = scipy.linalg.eigh(np.outer(m, m) + epsilon * np.eye(k), W)
d = vectors[:, -2] / np.linalg.norm(vectors[:, -2])

# %% [markdown]
# What does this $d$ mean? Let $\varepsilon \to 0$. We know that $d^{\mathsf T} W c = 0$, and that $Wc$ is a
# multiple of $m$. So $d$ is perpendicular to $m$. For such unit vectors the ratio is
# $\varepsilon / (d^{\mathsf T} W d)$, which is largest when $d^{\mathsf T} W d$ is smallest. In words: **among the
# directions in which the centres coincide, $d$ is the one in which the clouds are tightest.**
#
# So we can also find $d$ exactly, with no $\varepsilon$. Let the columns of $U$ be an orthonormal
# basis of the vectors perpendicular to $m$. Then $d = Uu$ and $d^{\mathsf T} W d = u^{\mathsf T} (U^{\mathsf T} W U)\, u$. By 1.4,
# this is smallest for the eigenvector $u$ of $U^{\mathsf T} W U$ with the smallest eigenvalue.

# %%
U = scipy.linalg.null_space([m])
exact = U @ np.linalg.eigh(U.T @ W @ U).eigenvectors[:, 0]

# %% [markdown]
# To compare directions we use the angle between their lines, which ignores signs. The library's
# routine for this approach is `discr1`.


# %%
def angle(u, v):
    cosine = abs(u @ v) / (np.linalg.norm(u) * np.linalg.norm(v))
    return f"{np.degrees(np.arccos(min(cosine, 1))):.2f}°"


# %%
c1, d1 = labcore.discr1(X, Y)
print("c:", angle(c1, fisher), "  d, regularised:", angle(d1, d), "  d, exact:", angle(d1, exact))

# %% [markdown]
# The library agrees with our $c$, and with both ways of finding $d$.

# %% [markdown]
# ## 2.5 Second approach: total scatter
#
# Now take $B = T$: spread the whole sample as widely as possible, while each cloud stays tight. If
# the clouds are tight and the whole is wide, the clouds must be far apart. The pencil is
#
# $$T v = \lambda W v .$$
#
# $T$ has full rank, so we get $k$ directions without regularisation. The routine `discr0` returns
# the first two, and their **share**, defined as in lesson 1:
#
# $$r = \frac{\lambda_1 + \lambda_2}{\lambda_1 + \dots + \lambda_k} .$$
#
# > **Predict.** Will its first direction be far from that of the first approach?

# %%
c, d, r = labcore.discr0(X, Y)
print(f"r = {r:.1%}   angle between the two approaches: {angle(c, c1)}")

# %% [markdown]
# They almost coincide, and here is why. Let $\bar z$ be the common centre. Write a point of $X$ as
# $x_i - \bar z = (x_i - \bar x) + (\bar x - \bar z)$, multiply this by its transpose, and add over
# the points. The mixed terms vanish, because centred values add up to zero. Do the same for $Y$.
# Since $\bar x - \bar z = -\frac{n_2}{N} m$ and $\bar y - \bar z = \frac{n_1}{N} m$, we get
#
# $$(N-1)\,\hat\Sigma = \underbrace{(n_1-1)\,\hat\Sigma_1 + (n_2-1)\,\hat\Sigma_2}_{\text{within}} + \underbrace{\frac{n_1 n_2}{N}\, m m^{\mathsf T}}_{\text{between}} .$$

# %%
N, together = n1 + n2, np.cov(np.vstack([X, Y]), rowvar=False)
within = (n1 - 1) * np.cov(X, rowvar=False) + (n2 - 1) * np.cov(Y, rowvar=False)
np.allclose((N - 1) * together, within + n1 * n2 / N * np.outer(m, m))

# %% [markdown]
# **Total = within + between.** Apart from the small difference between the weights $n - 1$ and
# $n - k$, this says $T \approx W + \frac{n_1 n_2}{N} m m^{\mathsf T}$. Therefore
#
# $$\frac{c^{\mathsf T} T c}{c^{\mathsf T} W c} \approx 1 + \frac{n_1 n_2}{N} \cdot \frac{(c^{\mathsf T} m)^2}{c^{\mathsf T} W c} .$$
#
# The new ratio is 1 plus a multiple of Fisher's ratio, so both have their maximum in almost the same
# direction. When $n_1 = n_2$, the weights only add constant factors, and the directions agree exactly.
#
# The lab's variant $W = \hat\Sigma_1 + \hat\Sigma_2$ gives both clouds the same weight. Our samples
# differ in size, so it moves $c$ a little.

# %%
c_variant, _, _ = labcore.discr0(X, Y, weights="covariance")
print(angle(c, c_variant))

# %% [markdown]
# ## 2.6 Coefficients as weights
#
# The score is $c_1 x_1 + \dots + c_k x_k$. So it is tempting to read a large coefficient as "this
# variable is important". Try it on the raw measurements, and on the standardised ones.

# %%
c_raw, _, _ = labcore.discr0(adelie, chinstrap)
pd.DataFrame({"raw units": c_raw, "standardised": c}, index=penguins.columns).round(3)

# %% [markdown]
# In raw units the mass seems useless. But its coefficient is *per gram*, and birds differ by hundreds
# of grams. After standardising, each coefficient is *per standard deviation*. Only then can we
# compare them, and the mass turns out to be second in importance.
#
# Both samples must be divided by the **same** numbers, or we would move one cloud relative to the
# other. `labcore.standardize` uses the standard deviations of the two samples put together.

# %%
scale = np.vstack([adelie, chinstrap]).std(axis=0, ddof=1)
np.allclose(X, adelie / scale) and np.allclose(Y, chinstrap / scale)

# %% [markdown]
# > **Predict.** In lesson 1, a change of units changed the whole picture. Does it change the
# > scores on the first discriminant factor?

# %%
print(f"correlation of the two scores: {np.corrcoef(adelie @ c_raw, X @ c)[0, 1]:.6f}")

# %% [markdown]
# Only by a constant factor. If a variable is multiplied by 1000, its coefficient is divided by 1000, and the ratio $J$ does
# not notice. Here we standardise to *read* the first factor, not to improve it.
#
# Now set the weights beside the differences of the means.

# %%
pd.DataFrame({"difference of means, m": m, "weight, c": c}, index=penguins.columns).round(2)

# %% [markdown]
# Bill length leads in both columns. But the species have almost the same mean mass and the same
# mean bill depth, and still these variables get weight. Why? A long bill can mean "a Chinstrap" or
# just "a big bird". Subtracting mass and depth removes the second meaning. The factor measures a bill
# that is **long for a bird of this size**.
#
# So a weight shows what a variable adds *to the others*, not what it can do alone.
#
# To see what the factor has in common with each variable, correlate the two *within* the species. These are
# the **structure correlations**. `labcore.lda` finds nearly the same factor, and computes them for us.

# %%
fit = labcore.lda(np.vstack([X, Y]), [0] * len(X) + [1] * len(Y))
pd.DataFrame({"weight, c": c, "structure": fit.structure[:, 0]}, index=penguins.columns).round(2)

# %% [markdown]
# The mass has a large weight and almost no correlation with the factor: it only corrects the bill length.
# So name a factor by its structure correlations, and use the weights to compute it.

# %% [markdown]
# ## 2.7 The second factor and the share
#
# Here are the two species on the principal plane and on the plane of `discr0`.

# %%
first, second, q = labcore.factor1(np.vstack([X, Y]))
planes = {f"Principal, q = {q:.0%}": (first, second), f"Discriminant, r = {r:.0%}": (c, d)}
draw.planes(X, Y, planes, names)

# %% [markdown]
# On the left the clouds press into each other: the straight boundary of lesson 4 puts 13 birds on the
# wrong side. On the right it misplaces only 5, and it is vertical. The axis $d$ adds nothing to the
# separation, and the eigenvalues say the same.

# %%
values = scipy.linalg.eigvalsh((N - k) * together, W)
values[::-1].round(2)

# %% [markdown]
# By 2.5, an eigenvalue near 1 means "total = within": the centres are not separated along that
# direction. Two centres lie on one line, so **with two classes, all the separation of the centres
# is in the first factor**. The second factor only spreads the points out so that we can see them.
# It may show a difference in shape, or an unusual point.
#
# > **Predict.** Move the cloud $Y$ towards $X$, until the two centres almost coincide. Nothing is
# > left to separate. What is $r$ now?

# %%
_, _, r_nothing = labcore.discr0(X, Y - 0.999 * m)
print(f"r = {r_nothing:.1%}")

# %% [markdown]
# Not 0, but 50%. All $k$ eigenvalues are now near 1, so $r \approx 2/k$. With two variables, $r$ is
# always 100%. So report $r$, because the lab asks for it, but do not read it as "the share of the
# difference that the plane shows", nor as the accuracy of a classifier. To judge the separation,
# look at how far $\lambda_1$ is above the others. Better still, count the errors, as we do in lesson 4.

# %% [markdown]
# ## 2.8 Slips in the printed listings
#
# The lab's handout prints MATLAB programs for `discr0` and `discr1`. They contain some slips, which
# `labcore.as_printed` keeps on purpose. We can find them without knowing the right answer: **change
# something that should not matter, and see whether the result changes.**
#
# ### Move the origin
#
# > **Predict.** Add 10 to every number in both samples. Should $c$ turn?

# %%
from labcore import as_printed

for label, discr1 in [("printed", as_printed.discr1), ("correct", labcore.discr1)]:
    print(label, angle(discr1(X, Y)[0], discr1(X + 10, Y + 10)[0]))

# %% [markdown]
# The listing computes $n_1 \bar x - n_2 \bar y$ in place of the difference of the means. With equal
# sizes that is a multiple of $m$, and no harm is done. With 151 and 68 birds, it depends on where
# the origin is.
#
# ### Change the unit
#
# Now take 68 birds of each species, so that the first slip is harmless, and divide every number by
# 100,000, as from centimetres to kilometres. We watch the second direction, $d$.

# %%
X68 = X[:68]
for label, discr1 in [("printed", as_printed.discr1), ("correct", labcore.discr1)]:
    print(label, angle(discr1(X68, Y)[1], discr1(X68 / 1e5, Y / 1e5)[1]))

# %% [markdown]
# The listing always takes $\varepsilon = 10^{-5}$. When the data are small numbers, that is no longer
# tiny beside $m m^{\mathsf T}$. Take $\varepsilon$ relative to the data, or use the exact limit.
#
# ### Shuffle the rows
#
# With equal sizes, $T$ is *exactly* a multiple of $W$ plus a multiple of $m m^{\mathsf T}$. So all the
# eigenvalues after the first are equal, and nothing but rounding errors chooses $d$. Let us shuffle
# the rows twenty times, and see whether $d$ stays within one degree of where it was.

# %%
rng = np.random.default_rng(0)
for label, discr0 in [("printed", as_printed.discr0), ("correct", labcore.discr0)]:
    cosines = [discr0(X68, Y)[1] @ discr0(rng.permutation(X68), Y)[1] for _ in range(20)]
    print(label, "d stays put:", np.all(np.abs(cosines) > np.cos(np.radians(1))))

# %% [markdown]
# `labcore.discr0` breaks the tie by a rule: it takes the direction in which the spreads of the two
# clouds differ most. Any other vector with the second eigenvalue is also a right answer.
#
# Three smaller slips remain.
#
# | The listing | Why it matters | What to do |
# |:--|:--|:--|
# | Promises `r`, and never computes it | The task asks for the share | Use the formula of 2.5 |
# | Uses the weight $n - k$ for any sample | It is zero or negative when $n \le k$ | Refuse: ask for more rows or fewer variables |
# | Takes the last columns that `eig` returns | Their order and length are not promised | Sort them, and scale them to length 1 |

# %% [markdown]
# ## 2.9 Your own data
#
# Read your file as in 1.8. It needs a column that says which group each row belongs to. Put the
# name of that column in `group`, and the names of two groups in `pair`.

# %%
from labcore.data.datasets import dataset_path

path = dataset_path("penguins")  # for your own file: path = "samples.xlsx"
group, pair = "species", ["Chinstrap", "Gentoo"]
table = labcore.read_table(path).set_index(group)

# %% [markdown]
# All the other columns must be measurements. If your samples are in two files, read each with
# `read_table`, and give the two tables to `standardize`.

# %%
X, Y = labcore.standardize(table.loc[pair[0]], table.loc[pair[1]])
c, d, r = labcore.discr0(X, Y)
pd.DataFrame({"c": c, "d": d}, index=table.columns).round(2)

# %%
draw.planes(X, Y, {f"Discriminant, r = {r:.0%}": (c, d)}, pair)

# %% [markdown]
# ## Summary
#
# - A good direction keeps the clouds tight and far apart: it maximises $c^{\mathsf T} B c / c^{\mathsf T} W c$.
# - The Lagrange function leads to the pencil $Bc = \lambda Wc$. The eigenvalue is the ratio, so we
#   take the largest.
# - `discr1` takes $B = mm^{\mathsf T}$, and gets $c \propto W^{-1}m$. `discr0` takes $B = T$. Their first
#   directions agree, exactly or nearly, because total = within + between.
# - Read coefficients as weights only after standardising both samples by the same numbers.
# - With two classes, the second factor does not separate the centres, and $r$ does not measure success.
#
# ## Notation
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $n_1$, $n_2$, $N$ | `n1`, `n2`, `N` | the sizes of $X$ and $Y$, and their sum |
# | $m = \bar y - \bar x$ | `m` | the vector from the centre of $X$ to the centre of $Y$ |
# | $W$, $T$ | `W`, `T` | the scatter within the clouds, and the total scatter |
# | $\{B, A\}$ | `scipy.linalg.eigh(B, A)` | the pencil $Bv = \lambda Av$ |
# | $c$, $d$ | `c`, `d` | the first and second discriminant factors, of length 1 |
# | $r$ | `r` | the share of the two largest eigenvalues of $\{T, W\}$ |
#
# **Next:** write `discr0` and `discr1` yourself in
# [exercise 2](../exercises/02_discriminant_factors.ipynb). Then read
# [lesson 3, Simulation](03_simulation.ipynb).
