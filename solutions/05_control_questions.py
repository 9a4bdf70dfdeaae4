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
# # Exercise 5. Control questions
#
# These are the six questions that you will be asked when you defend the lab. Each has a small part that is checked at once and gives you something to reason from, and then an answer in your own words. Here you may use anything in `labcore`.
#
# Write formulas between dollar signs: `$\hat\Sigma v = \lambda v$` shows as $\hat\Sigma v = \lambda v$.
#
# **Before you start:** read [lesson 5](../notebooks/05_control_questions.ipynb). **Time:** about 90 minutes.
#
# Replace each `...` with your own code, in as many lines as you need, and run the check below it. If you are stuck, run the `lab.hint(...)` named beside the check: each call tells you a little more.
#
# <!-- exercise: 05_control_questions format=2 -->

# %%
import numpy as np

import labcore

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("05_control_questions", VARIANT, NAME)

# %%
sample = lab.data.sample  # as in exercise 1
X, Y = lab.data.pair  # as in exercise 2
mu_plus, mu_minus, Sigma, p = lab.data.population  # the classes behind exercise 4

# %% [markdown]
# ## Question 1
#
# <!-- part: question_1 -->

# %% [markdown]
# ### Task 5.1 · The covariance of the scores (1 point)
#
# Compute the $n \times 2$ matrix of the scores of `sample` on its two principal factors, and then `score_covariance`, the $2 \times 2$ covariance matrix of those scores. Compare its entries with the eigenvalues of $\hat\Sigma$ before you write the answer below.
#
# <!-- task: scores -->

# %%
# BEGIN SOLUTION: score_covariance = ...
c, d, q = labcore.factor1(sample)
scores = (sample - sample.mean(axis=0)) @ np.column_stack([c, d])
score_covariance = np.cov(scores, rowvar=False)
# END SOLUTION
lab.show(score_covariance=score_covariance)

# %%
lab.check("scores")  # stuck? lab.hint("scores")

# %% [markdown]
# ### Task 5.2 · Question 1: the formulas of principal components (2 points)
#
# Write out the formulas that lead from a data matrix to its principal components and their share of the information. Say what each step is for.
#
# <!-- task: question_1 -->

# %% [markdown]
# **Answer 5.2.**
# <!-- answer: question_1 placeholder=6b5e8a6e -->
# Centre the data, so that spread is measured about the mean, and form the covariance matrix:
#
# $$X_c = X - \mathbf 1 \bar x^{\mathsf T} , \qquad \hat\Sigma = \frac{X_c^{\mathsf T} X_c}{n-1} .$$
#
# The variance along a unit vector $v$ is $v^{\mathsf T} \hat\Sigma v$. It is stationary where $\hat\Sigma v_j = \lambda_j v_j$, and there it equals $\lambda_j$; order these as $\lambda_1 \ge \dots \ge \lambda_k$. The components, or scores, are $z_j = X_c v_j$. They are uncorrelated and have variances $\lambda_j$, which is why `score_covariance` is diagonal. The first two keep the share
#
# $$q = \frac{\lambda_1 + \lambda_2}{\lambda_1 + \dots + \lambda_k}$$
#
# of the total variance $\operatorname{tr} \hat\Sigma$.

# %% [markdown]
# **Rubric.**
#
# - **0.5** Centring and the covariance matrix. <!-- item: covariance -->
# - **0.5** The eigenproblem, with the order of the eigenvalues. <!-- item: eigenproblem -->
# - **0.5** The scores. <!-- item: scores -->
# - **0.5** The share, with the eigenvalues read as variances. <!-- item: share -->
#
# <!-- rubric: question_1 -->

# %% [markdown]
# Stuck? Run `lab.hint("question_1")` in a new cell.
#
# <!-- hint: question_1 -->

# %% [markdown]
# ## Question 2
#
# <!-- part: question_2 -->

# %% [markdown]
# ### Task 5.3 · Sums of squared distances (1 point)
#
# Compute `pair_sum` $= \sum_{i<j} \lVert x_i - x_j \rVert^2$ over the rows of `sample`, and `plane_pair_sum`, the same sum for their scores on the two principal factors. Divide one by the other before you write the answer below.
#
# <!-- task: distances -->

# %%
# BEGIN SOLUTION: pair_sum, plane_pair_sum = ..., ...
from scipy.spatial.distance import pdist

pair_sum, plane_pair_sum = np.sum(pdist(sample) ** 2), np.sum(pdist(scores) ** 2)
lab.show(ratio=plane_pair_sum / pair_sum, q=q)
# END SOLUTION
lab.show(pair_sum=pair_sum, plane_pair_sum=plane_pair_sum)

# %%
lab.check("distances")  # stuck? lab.hint("distances")

# %% [markdown]
# ### Task 5.4 · Question 2: variance and pairwise distances (2 points)
#
# One person chooses the plane that keeps the most variance; another, the plane that best keeps the distances between the points. How are their results related, and why? What if you are given only the distances?
#
# <!-- task: question_2 -->

# %% [markdown]
# **Answer 5.4.**
# <!-- answer: question_2 placeholder=6b5e8a6e -->
# They get the same plane. Writing $x_i - x_j = (x_i - \bar x) - (x_j - \bar x)$ and summing the squares, the cross terms vanish, so
#
# $$\sum_{i<j} \lVert x_i - x_j \rVert^2 = n(n-1) \operatorname{tr} \hat\Sigma .$$
#
# The same holds for the points projected on any plane. A projection can only shorten a distance, so the plane that loses least of the squared distances is the one that keeps most variance, and it keeps the same share $q$ of both, as my two sums show.
#
# Given only the Euclidean distances, classical scaling centres the matrix of their squares by rows and by columns, which recovers $X_c X_c^{\mathsf T}$. Its leading eigenvectors, scaled by the roots of their eigenvalues, are the principal scores up to sign.

# %% [markdown]
# **Rubric.**
#
# - **1** The identity between squared distances and total variance, or a clear argument for it. <!-- item: identity -->
# - **0.5** Concludes that both give one plane. <!-- item: one_plane -->
# - **0.5** Classical scaling of Euclidean distances returns the scores. <!-- item: scaling -->
#
# <!-- rubric: question_2 -->

# %% [markdown]
# Stuck? Run `lab.hint("question_2")` in a new cell.
#
# <!-- hint: question_2 -->

# %% [markdown]
# ## Question 3
#
# <!-- part: question_3 -->

# %% [markdown]
# ### Task 5.5 · Fisher's ratio along two directions (1 point)
#
# For your samples `X` and `Y`, take $m = \bar y - \bar x$ and $W = \hat\Sigma_1 + \hat\Sigma_2$, with no weights. Fisher's ratio along a direction $v$ is
#
# $$J(v) = \frac{(v^{\mathsf T} m)^2}{v^{\mathsf T} W v} .$$
#
# Compute `best_ratio`, its largest value, and `principal_ratio`, its value along the first principal factor of both samples together.
#
# <!-- task: ratios -->

# %%
# BEGIN SOLUTION: best_ratio, principal_ratio = ..., ...
m = Y.mean(axis=0) - X.mean(axis=0)
W = np.cov(X, rowvar=False) + np.cov(Y, rowvar=False)
directions = np.linalg.solve(W, m), labcore.factor1(np.vstack([X, Y]))[0]
best_ratio, principal_ratio = ((v @ m) ** 2 / (v @ W @ v) for v in directions)
# END SOLUTION
lab.show(best_ratio=best_ratio, principal_ratio=principal_ratio)

# %%
lab.check("ratios")  # stuck? lab.hint("ratios")

# %% [markdown]
# ### Task 5.6 · Question 3: the formulas of discriminant analysis (2 points)
#
# Write out the formulas of linear discriminant analysis, from the two samples to the direction $c$. Show where the eigenproblem comes from.
#
# <!-- task: question_3 -->

# %% [markdown]
# **Answer 5.6.**
# <!-- answer: question_3 placeholder=6b5e8a6e -->
# The scatter within the samples is $W = (n_1 - k)\hat\Sigma_1 + (n_2 - k)\hat\Sigma_2$. Their separation is measured by $B = m m^{\mathsf T}$ with $m = \bar y - \bar x$, or by the total scatter $B = T = (N - k)\hat\Sigma$. We want the projections far apart and each of them tight, so we maximise
#
# $$J(c) = \frac{c^{\mathsf T} B c}{c^{\mathsf T} W c} .$$
#
# The length of $c$ does not matter, so fix $c^{\mathsf T} W c = 1$. The Lagrange function $L = c^{\mathsf T} B c - \lambda\,(c^{\mathsf T} W c - 1)$ has gradient $2Bc - 2\lambda W c$, which vanishes where
#
# $$B c = \lambda W c .$$
#
# There $J(c) = \lambda$, so $c$ is the eigenvector of this pencil with the largest eigenvalue, scaled to unit length. For $B = m m^{\mathsf T}$ it is $c \propto W^{-1} m$.

# %% [markdown]
# **Rubric.**
#
# - **1** Both matrices and their ratio. <!-- item: ratio -->
# - **0.5** The Lagrange function and the pencil. <!-- item: pencil -->
# - **0.5** Which eigenvalue to take. <!-- item: eigenvalue -->
#
# The reversed pencil with its smallest eigenvalue is equally right.
#
# <!-- rubric: question_3 -->

# %% [markdown]
# Stuck? Run `lab.hint("question_3")` in a new cell.
#
# <!-- hint: question_3 -->

# %% [markdown]
# ## Question 4
#
# <!-- part: question_4 -->

# %% [markdown]
# ### Task 5.7 · A change of unit (1 point)
#
# One variable of a table is converted from metres to millimetres. Which results change? Set `units_choice` to the number of the right option; you are welcome to experiment first.
#
# 1. None: a unit is only a label.
# 2. The shares of both covariance PCA and correlation PCA, but not the uniquenesses of factor analysis.
# 3. The shares of covariance PCA only.
# 4. The shares of covariance PCA and the uniquenesses of factor analysis, but not the shares of correlation PCA.
#
# Factor analysis here is by maximum likelihood, and a uniqueness is the fraction of a variable's variance that the factors leave unexplained.
#
# <!-- task: units -->

# %%
# BEGIN SOLUTION: units_choice = ...
units_choice = 3
# END SOLUTION

# %%
lab.check("units")  # stuck? lab.hint("units")

# %% [markdown]
# ### Task 5.8 · Question 4: covariance, correlation and factor analysis (2 points)
#
# How do principal components of the covariance matrix, principal components of the correlation matrix and factor analysis differ? When would you use each?
#
# <!-- task: question_4 -->

# %% [markdown]
# **Answer 5.8.**
# <!-- answer: question_4 placeholder=6b5e8a6e -->
# Covariance PCA finds the axes of greatest variance in the given units, so a variable measured in large numbers dominates; it suits variables that share one meaningful unit. Correlation PCA first divides each variable by its standard deviation. It does not depend on the units and gives every variable the same say, but its components are different ones, not the former rescaled. Both merely rotate the data and assume no model.
#
# Factor analysis is a model, $\Sigma = \Lambda \Lambda^{\mathsf T} + \Psi$: a few common factors produce the correlations, and the diagonal $\Psi$ gives each variable noise of its own. It explains covariances rather than total variance, its maximum-likelihood fit does not depend on the units, and the fit can be tested. The loadings are fixed only up to a rotation, since $\Lambda Q$ gives the same $\Sigma$. I would use it to look for hidden common causes, and PCA to compress or draw data.

# %% [markdown]
# **Rubric.**
#
# - **0.5** Covariance PCA depends on units and correlation PCA does not. <!-- item: units -->
# - **0.5** A use for each. <!-- item: uses -->
# - **0.5** The model $\Sigma = \Lambda\Lambda^{\mathsf T} + \Psi$ and its unique variances. <!-- item: model -->
# - **0.5** The freedom to rotate. <!-- item: rotation -->
#
# <!-- rubric: question_4 -->

# %% [markdown]
# Stuck? Run `lab.hint("question_4")` in a new cell.
#
# <!-- hint: question_4 -->

# %% [markdown]
# ## Question 5
#
# <!-- part: question_5 -->

# %% [markdown]
# ### Task 5.9 · The second axis (1 point)
#
# Two samples are drawn on the plane of the `c` and `d` that `discr1` gives. What is true of the second axis? Set `axis_choice` to the number of the right option.
#
# 1. It separates the centres too, only less well than the first.
# 2. The two centres coincide on it; it only shows the spread of the clouds.
# 3. It is at right angles to the first axis in the space of the variables.
# 4. It is the direction of greatest variance that the first axis leaves.
#
# <!-- task: second_axis -->

# %%
# BEGIN SOLUTION: axis_choice = ...
axis_choice = 2
# END SOLUTION

# %%
lab.check("second_axis")  # stuck? lab.hint("second_axis")

# %% [markdown]
# ### Task 5.10 · Question 5: discriminant components on a plane (2 points)
#
# How do you show two samples on a plane of discriminant components? Say where the second axis comes from, and what a reader may and may not conclude from it.
#
# <!-- task: question_5 -->

# %% [markdown]
# **Answer 5.10.**
# <!-- answer: question_5 placeholder=6b5e8a6e -->
# Take the two leading eigenvectors $c$ and $d$ of the pencil, and draw each row $x$ at $(c^{\mathsf T} x,\ d^{\mathsf T} x)$, with a marker for each sample.
#
# With two classes the form between the centres, $m m^{\mathsf T}$, has rank 1, so it gives only one axis. `discr1` gets a second by adding $\varepsilon I$: $d$ is then the direction of least scatter among those orthogonal to $m$. `discr0` uses the total scatter, which has full rank; but with equal sample sizes all its eigenvalues after the first tie, and $d$ is a matter of convention.
#
# Either way the centres are separated along the first axis. The second spreads the points out, and may show outliers or a difference in shape, but it is no second source of separation. Since $c$ and $d$ are not orthogonal in general, the picture does not keep angles or distances.

# %% [markdown]
# **Rubric.**
#
# - **1** Projection on two eigenvectors of the pencil. <!-- item: projection -->
# - **0.5** Rank 1 of the form between the centres. <!-- item: rank -->
# - **0.5** What the second axis therefore means. <!-- item: second_axis -->
#
# <!-- rubric: question_5 -->

# %% [markdown]
# Stuck? Run `lab.hint("question_5")` in a new cell.
#
# <!-- hint: question_5 -->

# %% [markdown]
# ## Question 6
#
# <!-- part: question_6 -->

# %% [markdown]
# ### Task 5.11 · The threshold on the projection (1 point)
#
# Your classes have the known parameters `mu_plus`, `mu_minus`, `Sigma` and `p`. Let $u$ be the unit vector along $\Sigma^{-1}(\mu_+ - \mu_-)$. Find the `threshold` $t$ for which "assign $+1$ when $u^{\mathsf T} x > t$" is the Bayes rule. Compare it with the midpoint of the projected means before you write the answer below.
#
# <!-- task: threshold -->

# %%
# BEGIN SOLUTION: threshold = ...
b, constant = labcore.bayes_rule(mu_plus, mu_minus, Sigma, p)
threshold = -constant / np.linalg.norm(b)
lab.show(midpoint=b @ (mu_plus + mu_minus) / 2 / np.linalg.norm(b), p=p)
# END SOLUTION
lab.show(threshold=threshold)

# %%
lab.check("threshold")  # stuck? lab.hint("threshold")

# %% [markdown]
# ### Task 5.12 · Question 6: from a direction to a rule (2 points)
#
# How does discriminant analysis give a rule that assigns a new vector to one of two classes? Say what the rule assumes and how the priors enter it.
#
# <!-- task: question_6 -->

# %% [markdown]
# **Answer 5.12.**
# <!-- answer: question_6 placeholder=6b5e8a6e -->
# Project the vector on the discriminant direction and compare the result with a threshold. If the classes are normal with one covariance $\Sigma$, and class $+1$ has prior $p$, the rule with the least error assigns $+1$ when $p f_+(x) > (1-p) f_-(x)$. On taking logarithms the terms quadratic in $x$ cancel, which leaves $b^{\mathsf T} x + c > 0$ with
#
# $$b = 2\Sigma^{-1}(\mu_+ - \mu_-) , \qquad c = \mu_-^{\mathsf T}\Sigma^{-1}\mu_- - \mu_+^{\mathsf T}\Sigma^{-1}\mu_+ - 2\ln\frac{1-p}{p} .$$
#
# So $b$ is Fisher's direction. With equal priors the threshold is midway between the projected means; otherwise it moves towards the rarer class, as mine does for $p = 0.35$. In practice the parameters are estimated from a training sample, and the rule is judged on rows that it has not seen.

# %% [markdown]
# **Rubric.**
#
# - **1** Projection and threshold, with $b$ and $c$ or an equivalent form. <!-- item: threshold -->
# - **0.5** Normal classes with a common covariance. <!-- item: assumptions -->
# - **0.5** The threshold moves towards the rarer class. <!-- item: priors -->
#
# <!-- rubric: question_6 -->

# %% [markdown]
# Stuck? Run `lab.hint("question_6")` in a new cell.
#
# <!-- hint: question_6 -->

# %% [markdown]
# ## Your progress
#
# Before you hand in this `.ipynb` file, save it and run `labcore check` in a terminal (*File ▸ New ▸ Terminal*): it runs the notebook from the top, as the grader will.
#
# <!-- part: your_progress -->

# %%
lab.progress()

# %% [markdown]
# That completes the lab. In the same terminal, `labcore report` turns your five exercises into the report.
#
# <!-- given: that_completes_the_lab_in -->
