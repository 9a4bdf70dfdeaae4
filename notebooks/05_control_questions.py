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
# # Lesson 5. Control questions
#
# When you defend the lab, you will be asked six questions. A memorised answer does not survive the next
# question, "why?". So this lesson gives no answers. It gives an experiment for each question, and you work
# the answer out. Keep a pencil ready.
#
# **Goals.** After this lesson you can:
#
# - write out the formulas of both methods, and say what each step is for;
# - connect variance with distances, and principal components with factor analysis;
# - explain a discriminant plane, and turn a direction into a rule.
#
# **Time:** about 75 minutes. **You need:** lessons [1](01_principal_factors.ipynb),
# [2](02_discriminant_factors.ipynb) and [4](04_classification.ipynb).
#
# **Steps:** for each of 5.1–5.6: the question → predict → run → work it out.

# %%
import numpy as np
import pandas as pd
import scipy.linalg
from scipy.spatial.distance import pdist, squareform

import labcore
from labcore.plots import illustrations as draw

# %% [markdown]
# Most experiments use the penguins, standardised.

# %%
penguins = labcore.load_dataset("penguins")
species = penguins["species"].to_numpy()
birds = labcore.standardize(penguins.drop(columns="species"))
rng = np.random.default_rng(1)

# %% [markdown]
# ## 5.1 The formulas of principal components
#
# **Question 1.** *Write out the formulas of the method of principal components.*
#
# A good way to learn what a step is for is to leave it out. Three programs each choose a direction $v$.
# Two of them have a fault.

# %%
centred = birds - birds.mean(axis=0)
first = np.linalg.eigh(birds.T @ birds).eigenvectors[:, -1]
second = np.linalg.eigh(centred.T @ centred).eigenvectors[:, 0]
third = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]

# %% [markdown]
# > **Predict.** Which program is right? For each $v$ we print the variance of the scores, and the cosine of
# > the angle between $v$ and the mean $\bar x$.

# %%
towards_mean = birds.mean(axis=0) / np.linalg.norm(birds.mean(axis=0))
for name, v in [("first", first), ("second", second), ("third", third)]:
    print(f"{name:7} variance {np.var(birds @ v, ddof=1):.3f}   cosine {abs(v @ towards_mean):.3f}")

# %% [markdown]
# Now replace each bird by its projection on the first $j$ factors, and measure what is lost: the sum of the
# squared distances from the birds to their projections, divided by $n - 1$.

# %%
fit = labcore.pca(birds)
print("eigenvalues:", fit.variances.round(3))
for j in [1, 2, 3]:
    V = fit.directions[:, :j]
    print(f"{j} kept, lost: {np.sum((centred - centred @ V @ V.T) ** 2) / (len(birds) - 1):.3f}")

# %% [markdown]
# **Work it out.**
#
# 1. Which step does each faulty program get wrong? What does it find instead of the principal factor?
# 2. The right program never divides by $n - 1$. Why is its direction still right? What would be wrong?
# 3. Find each loss from the eigenvalues. What do they add up to, and why? Write the share $q$ from this.
# 4. Close the notebook, and write the steps from $X$ to $q$, with the shape of each matrix. Compare with 1.2–1.5.

# %% [markdown]
# ## 5.2 Variance and pairwise distances
#
# **Question 2.** *How is optimising the variance related to optimising the pairwise distances?*
#
# A mapmaker does not think about variance. She wants the distances between the points on her map to be as
# close as possible to the true ones. `pdist` lists the distance of every pair of rows, once. Let us compare
# the sum of their squares with the total variance, for a few small samples.
#
# > **Predict.** Will the ratio of the two depend on which birds we take?

# %%
for n in [2, 3, 4, 5, 10, 10]:
    some = rng.choice(birds, n, replace=False)
    pairs, total = np.sum(pdist(some) ** 2), np.trace(np.cov(some, rowvar=False))
    print(f"n = {n:2}   pairs {pairs:7.2f}   variance {total:5.2f}   ratio {pairs / total:.2f}")

# %% [markdown]
# Next, project all the birds on 100 random planes. For each plane, we plot the share of the variance that it
# keeps against the share of the squared distances that it keeps.

# %%
draw.random_planes(birds, count=100)

# %% [markdown]
# Finally, suppose that the mapmaker has **only the distances**, and no measurements. *Classical scaling*
# builds a map from them. It starts from the identity
#
# $$\lVert x_i - x_j \rVert^2 = x_i^{\mathsf T} x_i - 2\,x_i^{\mathsf T} x_j + x_j^{\mathsf T} x_j .$$
#
# The first term depends only on the row $i$, and the last only on the column $j$. So if we centre the table
# of squared distances by rows and by columns, both disappear. What remains is $-2 X_c X_c^{\mathsf T}$.

# %%
distances = squareform(pdist(birds))  # the n × n table
table = distances**2 - np.mean(distances**2, axis=0)
table = table - table.mean(axis=1, keepdims=True)
np.allclose(table, -2 * centred @ centred.T)

# %% [markdown]
# The map's coordinates are the leading eigenvectors of $X_c X_c^{\mathsf T}$, each multiplied by the root of its
# eigenvalue. `labcore.mds` does all this.
#
# > **Predict.** What will the map of the penguins look like?

# %%
chart = labcore.mds(distances)
print("eigenvalues / (n - 1):", (chart.eigenvalues[:4] / (len(birds) - 1)).round(3))
maps = {"From distances only": chart.coordinates, "Principal scores": fit.transform(birds)}
draw.maps(maps, species)

# %% [markdown]
# Does this work for any kind of distance? The *city-block* distance adds the absolute differences of the
# coordinates. We look at the smallest eigenvalue, as a fraction of the largest.

# %%
for metric in ["euclidean", "cityblock"]:
    values = labcore.mds(squareform(pdist(birds, metric))).eigenvalues
    print(f"{metric:10} {round(values.min() / values.max(), 3) + 0:.3f}")

# %% [markdown]
# **Work it out.**
#
# 1. Guess the ratio as a formula in $n$. Prove it: write $x_i - x_j = (x_i - \bar x) - (x_j - \bar x)$, square,
#    and add over all pairs.
# 2. Why do the random planes lie on one line? Which plane does the mapmaker choose?
# 3. Let $v$ be an eigenvector of $X_c^{\mathsf T} X_c$. Multiply its equation by $X_c$ on the left. What does this say about
#    the two maps?
# 4. Can a matrix of the form $X_c X_c^{\mathsf T}$ have a negative eigenvalue? What follows for city-block distances?

# %% [markdown]
# ## 5.3 The formulas of discriminant analysis
#
# **Question 3.** *Write out the formulas of linear discriminant analysis.*
#
# We take Adelie and Chinstrap penguins again. For simplicity we use the lab's variant
# $W = \hat\Sigma_1 + \hat\Sigma_2$.

# %%
X, Y = birds[species == "Adelie"], birds[species == "Chinstrap"]
m = Y.mean(axis=0) - X.mean(axis=0)
W, B = np.cov(X, rowvar=False) + np.cov(Y, rowvar=False), np.outer(m, m)

# %% [markdown]
# Four directions compete. For each one we compute the two quadratic forms and their ratio. We also compute the
# cosine of the angle between the vectors $Bv$ and $Wv$.
#
# > **Predict.** Which direction has the largest numerator? Which has the smallest denominator? Does either win?

# %%
candidates = {
    "first principal factor": labcore.factor1(np.vstack([X, Y]))[0],
    "centre to centre": m / np.linalg.norm(m),
    "tightest clouds": np.linalg.eigh(W).eigenvectors[:, 0],
    "leading vector of the pencil": scipy.linalg.eigh(B, W)[1][:, -1],
}


# %%
def judge(v):
    v = v / np.linalg.norm(v)
    top, bottom = v @ B @ v, v @ W @ v
    cosine = abs((B @ v) @ (W @ v)) / (np.linalg.norm(B @ v) * np.linalg.norm(W @ v))
    return {"vᵀBv": top, "vᵀWv": bottom, "ratio": top / bottom, "cosine": cosine}


# %%
pd.DataFrame({name: judge(v) for name, v in candidates.items()}).T.round(3)

# %% [markdown]
# Can luck do better? Try ten thousand random directions, and compare the best of them with two numbers that need
# no search.

# %%
tries = rng.standard_normal((10_000, 4))
print(f"best random ratio:  {np.max((tries @ m) ** 2 / np.sum(tries @ W * tries, axis=1)):.3f}")
print(f"largest eigenvalue: {scipy.linalg.eigvalsh(B, W)[-1]:.3f}")
print(f"mᵀW⁻¹m:             {m @ np.linalg.solve(W, m):.3f}")

# %% [markdown]
# **Work it out.**
#
# 1. Say in words what each form measures. Why is neither enough alone?
# 2. One cosine is exactly 1. Write that fact as an equation, and derive it from a Lagrange function.
# 3. Why is the winning ratio equal to the eigenvalue? Why is it equal to the last number?
# 4. What changes if $B$ is the total scatter? Compare your answer with 2.2–2.5.

# %% [markdown]
# ## 5.4 Covariance, correlation and factor analysis
#
# **Question 4.** *How do principal components of the covariance matrix, principal components of the correlation
# matrix, and factor analysis differ?*
#
# **Factor analysis** is new, and in spite of the lab's name "principal factors" it is a different method. It
# supposes that a few hidden *common factors* $f$ drive all the variables, and that each variable also has noise
# of its own:
#
# $$x = \mu + \Lambda f + e .$$
#
# The factors are uncorrelated, with variance 1. The matrix $\Lambda$ holds the *loadings*, with a row for each
# variable and a column for each factor. The noises $e$ are uncorrelated with the factors and with each other, so
# their covariance matrix $\Psi$ is diagonal. The fraction of a variable's variance that is noise is its
# *uniqueness*. We estimate $\Lambda$ and $\Psi$ by maximum likelihood.
#
# ### Change a unit
#
# The wine data hold 13 chemical measurements of 178 wines. We divide one of them, proline, by 1000.
#
# > **Predict.** Which of the three methods will notice?

# %%
wine = labcore.load_dataset("wine").drop(columns="cultivar")
rescaled = wine.assign(proline=wine["proline"] / 1000)
draw.three_methods({"as measured": wine, "proline / 1000": rescaled})

# %% [markdown]
# ### Plant a factor
#
# Now simulate data for which we know the truth. One hidden factor drives four variables, with loadings 0.9, 0.8,
# 0.5 and 0.3. The noise brings each variance up to 1.
#
# > **Predict.** Which method finds the planted loadings?

# %%
planted = np.array([0.9, 0.8, 0.5, 0.3])
f, e = rng.standard_normal((20_000, 1)), rng.standard_normal((20_000, 4)) * np.sqrt(1 - planted**2)
data = f * planted + e

# %%
model = labcore.factor_analysis(data, factors=1)
by_model, by_pca = model.loadings[:, 0], labcore.pca(data, standardize=True).loadings[:, 0]
found = pd.DataFrame({"planted": planted, "PCA": by_pca, "factor analysis": by_model})
found["uniqueness"] = model.uniquenesses
found.round(2)

# %% [markdown]
# Each method tries to rebuild the correlation matrix from its loadings. Here is what each one leaves unexplained,
# in absolute value: first PCA, then factor analysis.

# %%
correlation = np.corrcoef(data, rowvar=False)
for loadings in [by_pca, by_model]:
    print(np.abs(correlation - np.outer(loadings, loadings)).round(2), end="\n\n")

# %% [markdown]
# ### Turn the factors
#
# Back to the wines, with three factors. *Varimax* turns the factors so that each has a few large loadings and many
# small ones, which makes them easier to name. Does the turned model fit better, or worse?

# %%
plain = labcore.factor_analysis(wine, factors=3, rotation=None)
turned = labcore.factor_analysis(wine, factors=3, rotation="varimax")
L1, L2 = plain.loadings, turned.loadings
print("same Λ:", np.allclose(L1, L2), "  same ΛΛᵀ:", np.allclose(L1 @ L1.T, L2 @ L2.T))

# %% [markdown]
# A model can also be *wrong*, and we can test that. A small p-value says that the factors do not explain all the
# correlations.

# %%
print(f"planted data, 1 factor: p-value {model.p_value:.2f}")
print(f"wines, 3 factors:       p-value {turned.p_value:.0e}")

# %% [markdown]
# **Work it out.**
#
# 1. Which results depend on the units? Are the correlation components just the covariance components, rescaled?
# 2. Reasoning as in 3.2, write the covariance matrix of $x = \mu + \Lambda f + e$. Find each of its two terms in the output above.
# 3. Which entries of the matrix does factor analysis try to explain? Why does PCA overstate the weak loadings?
# 4. Replace $\Lambda$ by $\Lambda Q$, where $Q$ is a rotation. What changes? Could you turn principal components
#    like this, and still call them principal?

# %% [markdown]
# ## 5.5 Discriminant components on a plane
#
# **Question 5.** *How do we show discriminant components on a plane?*
#
# Here are the two species of 5.3 on three planes. The horizontal axis is always Fisher's direction. The vertical
# axis is chosen in three ways.
#
# > **Predict.** On which plane will the species be separated best?

# %%
c, d1 = labcore.discr1(X, Y)
_, d0, _ = labcore.discr0(X, Y)
seconds = {"d of discr1": d1, "d of discr0": d0, "bill length": np.array([1, 0, 0, 0])}
draw.planes(X, Y, {name: (c, d) for name, d in seconds.items()}, ["Adelie", "Chinstrap"])

# %% [markdown]
# We measure the separation by the Mahalanobis distance between the centres (4.3): first on the horizontal
# axis alone, then on each plane. We also print the gap between the centres along $d$, and the angle between
# $c$ and $d$.

# %%
both, labels = np.vstack([X, Y]), np.repeat([-1, 1], [len(X), len(Y)])
print(f"c alone: distance {labcore.lda(both @ c[:, None], labels).mahalanobis:.2f}")

# %%
for name, d in seconds.items():
    distance = labcore.lda(both @ np.column_stack([c, d]), labels).mahalanobis
    angle = np.degrees(np.arccos(abs(c @ d)))
    print(f"{name:12} distance {distance:.2f}   gap {abs(d @ m):.2f}   angle {angle:.0f}°")

# %% [markdown]
# Now count dimensions. Subtract the common centre from the centres of the classes, and find the rank of the result.

# %%
for chosen in [["Adelie", "Chinstrap"], ["Adelie", "Chinstrap", "Gentoo"]]:
    centres = np.array([birds[species == name].mean(axis=0) for name in chosen])
    rank = np.linalg.matrix_rank(centres - centres.mean(axis=0), tol=1e-8)
    print(len(chosen), "classes: rank", rank)

# %% [markdown]
# **Work it out.**
#
# 1. Write the two coordinates at which a bird $x$ is drawn. Where do the two directions come from?
# 2. Bill length shows a large gap. Why does it add nothing to the distance?
# 3. What does the rank say about the pencil $\{mm^{\mathsf T}, W\}$? How does each of the lab's routines still get a second
#    axis, and what may a reader conclude from it? How is the plane in 4.7 different?
# 4. The axes are *drawn* at a right angle. May you measure true distances between birds with a ruler on this picture?

# %% [markdown]
# ## 5.6 From a direction to a rule
#
# **Question 6.** *How does discriminant analysis give a rule that assigns a vector to one of two classes?*
#
# A direction turns each vector into a score, but a score is not yet a decision. Let us find the best threshold by
# brute force. We simulate two classes, and project them on the unit vector $u$ along $\Sigma^{-1}(\mu_+ - \mu_-)$.

# %%
mu_plus, mu_minus, Sigma = np.array([3.0, 3]), np.array([1.0, 0]), np.array([[5.0, 2], [2, 2]])
u = np.linalg.solve(Sigma, mu_plus - mu_minus)
u = u / np.linalg.norm(u)
print(f"projected means: {u @ mu_minus:.2f} and {u @ mu_plus:.2f}, variance: {u @ Sigma @ u:.2f}")

# %% [markdown]
# For each threshold $t$, we say $+1$ when $u^{\mathsf T} x > t$. We count the errors in each class, and weight them by the
# priors $p$ and $1 - p$.
#
# > **Predict.** Where is the lowest point of the error curve for $p = 0.5$? Which way does it move for $p = 0.1$?

# %%
plus = labcore.modl(mu_plus, Sigma, 200_000, rng) @ u
minus = labcore.modl(mu_minus, Sigma, 200_000, rng) @ u
draw.error_by_threshold(plus, minus, priors=[0.5, 0.25, 0.1])

# %% [markdown]
# Now compare with the Bayes rule $b^{\mathsf T} x + c > 0$, which needs no search.

# %%
for p in [0.5, 0.25, 0.1]:
    b, c = labcore.bayes_rule(mu_plus, mu_minus, Sigma, p)
    print(f"p = {p:<4}   b = {b.round(2)}   length of b = {np.linalg.norm(b):.2f}   c = {c:.2f}")

# %% [markdown]
# **Work it out.**
#
# 1. How is $b$ related to $u$? Rewrite $b^{\mathsf T} x + c > 0$ as $u^{\mathsf T} x > t$, and check your three values of $t$ against
#    the picture.
# 2. For $p = 0.5$, express $t$ by the projected means. Then show that the shift from there is proportional to
#    $\ln\frac{1-p}{p}$.
# 3. Which two assumptions make this the best of *all* rules? What would you use if the second one failed?
# 4. With real data the parameters are unknown. What do you put in their place, and how do you judge the result?

# %% [markdown]
# ## Summary
#
# Test yourself before the defence. If you cannot finish a sentence, go back to its sections.
#
# | | Finish the sentence | Sections |
# |:--|:--|:--|
# | 1 | To get from a data matrix to two components and their share, I … | 1.2–1.5, 5.1 |
# | 2 | The plane that keeps the distances best is …, because … | 5.2 |
# | 3 | The discriminant direction maximises …, which leads to … | 2.2–2.5, 5.3 |
# | 4 | A change of unit affects …; unlike PCA, factor analysis … | 1.7, 5.4 |
# | 5 | With two classes, the second axis of a discriminant plane shows … | 2.7, 5.5 |
# | 6 | I assign a new vector to class $+1$ when …; the prior changes … | 4.2–4.4, 5.6 |
#
# At the defence you will also solve two small problems on paper. To rehearse, run `problem = labcore.practice()` in a new
# cell: it shows a new problem each time, and `labcore.practice(3)` keeps to question 3. Work it out, test your answer with
# `problem.check(...)`, and then read `problem.show_solution()`.
#
# ## Notation
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $\lVert x_i - x_j \rVert$, $i < j$ | `pdist(X)` | the pairwise distances |
# | $\operatorname{tr} \hat\Sigma$ | `np.trace(S)` | the total variance |
# | $\Lambda$ | `model.loadings` | the loadings of factor analysis (not the eigenvalues of lesson 3) |
# | $\Psi$ | `np.diag(model.uniquenesses)` | the noise variances, for standardised variables |
# | $u$, $t$ | `u` | the unit discriminant direction, and a threshold on it |
#
# **Next:** write your answers in [exercise 5](../exercises/05_control_questions.ipynb). That completes the lab, and
# section [0.1](00_start_here.ipynb) says how to hand it in.
