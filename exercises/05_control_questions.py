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
score_covariance = ...  # your code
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
# *Double-click here and replace this sentence with your answer.*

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
pair_sum, plane_pair_sum = ..., ...  # your code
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
# *Double-click here and replace this sentence with your answer.*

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
best_ratio, principal_ratio = ..., ...  # your code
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
# *Double-click here and replace this sentence with your answer.*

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
units_choice = ...  # your code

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
# *Double-click here and replace this sentence with your answer.*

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
axis_choice = ...  # your code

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
# *Double-click here and replace this sentence with your answer.*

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
threshold = ...  # your code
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
# *Double-click here and replace this sentence with your answer.*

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
