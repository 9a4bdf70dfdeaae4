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
# # Exercise 4. Classification
#
# You have 60 labelled observations, and must label the next one yourself. You will build the Gaussian classifier, and then answer the harder question: how often will it be wrong?
#
# **Before you start:** read [lesson 4](../notebooks/04_classification.ipynb). **Time:** about 75 minutes.
#
# Replace each `...` with your own code, in as many lines as you need, and run the check below it. If you are stuck, run the `lab.hint(...)` named beside the check: each call tells you a little more.
#
# <!-- exercise: 04_classification format=2 -->

# %%
import numpy as np

import labcore

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("04_classification", VARIANT, NAME)

# %% [markdown]
# ## Build the classifier
#
# `X` is $N \times k$, with a row for each observation, and `y` holds the $N$ labels, each $+1$ or $-1$. The checks try several sizes, so assume none. In the functions of this exercise use NumPy, SciPy and your own earlier functions in this notebook: handing the work to `labcore` or scikit-learn earns nothing.
#
# <!-- part: build_the_classifier -->

# %% [markdown]
# ### Task 4.1 · Estimate the parameters (2 points)
#
# Return the maximum-likelihood estimates `mu_plus, mu_minus, Sigma, p`: the two class means, the pooled covariance matrix and the prior of class $+1$,
#
# $$\hat\Sigma = \frac1N \sum_{i=1}^{N} (x_i - \hat\mu_{y_i})(x_i - \hat\mu_{y_i})^{\mathsf T} , \qquad \hat p = \frac{N_+}{N} .$$
#
# Here $\hat\mu_{y_i}$ is the mean of the class of row $i$. Dividing by $N - 2$, as R does, is accepted too.
#
# <!-- task: estimate -->


# %%
def estimate(X, y):
    """Return mu_plus (k), mu_minus (k), the pooled covariance Sigma (k × k) and the prior p."""
    # BEGIN SOLUTION: return ...
    plus, minus = X[y == 1], X[y == -1]
    mu_plus, mu_minus = plus.mean(axis=0), minus.mean(axis=0)
    deviations = np.vstack([plus - mu_plus, minus - mu_minus])
    return mu_plus, mu_minus, deviations.T @ deviations / len(X), len(plus) / len(X)
    # END SOLUTION


# %%
lab.check("estimate")  # stuck? lab.hint("estimate")

# %% [markdown]
# ### Task 4.2 · The Bayes rule (2 points)
#
# Return the vector `b` and the number `c` of the rule "assign $+1$ when $b^{\mathsf T} x + c > 0$", for classes $N(\mu_+, \Sigma)$ and $N(\mu_-, \Sigma)$ with prior $p$ for class $+1$. Section 4.2 of the lesson derives them. Multiplying both by one positive number gives the same rule, and is right too.
#
# <!-- task: rule -->


# %%
def rule(mu_plus, mu_minus, Sigma, p):
    """Return b (k) and c such that b @ x + c > 0 exactly where class +1 is the more probable."""
    # BEGIN SOLUTION: return ...
    b = 2 * np.linalg.solve(Sigma, mu_plus - mu_minus)
    c = (
        mu_minus @ np.linalg.solve(Sigma, mu_minus)
        - mu_plus @ np.linalg.solve(Sigma, mu_plus)
        - 2 * np.log((1 - p) / p)
    )
    return b, c
    # END SOLUTION


# %%
lab.check("rule")  # stuck? lab.hint("rule")

# %% [markdown]
# ### Task 4.3 · The classifier (1 point)
#
# Return an array with the label, $+1$ or $-1$, that the rule `b, c` gives to each row of `X`.
#
# <!-- task: classify -->


# %%
def classify(X, b, c):
    """Return a label, +1 or -1, for each row of X."""
    # BEGIN SOLUTION: return ...
    return np.where(X @ b + c > 0, 1, -1)
    # END SOLUTION


# %%
lab.check("classify")  # stuck? lab.hint("classify")

# %% [markdown]
# ### Task 4.4 · The rule for your sample (1 point)
#
# Fit the rule to the training sample `X, y` of your variant, and keep it in `b` and `c`.
#
# <!-- task: variant -->

# %%
X, y = lab.data.training

# BEGIN SOLUTION: b, c = ..., ...
b, c = rule(*estimate(X, y))
# END SOLUTION
lab.show(b=b, c=c)

# %%
lab.check("variant")  # stuck? lab.hint("variant")

# %% [markdown]
# ## Judge it honestly
#
# <!-- part: judge_it_honestly -->

# %% [markdown]
# ### Task 4.5 · Leave one out (2 points)
#
# A rule has an unfair advantage on the rows that it was fitted to. So set each row aside in turn, fit a rule to the others, and let that rule classify the row. Return the fraction of the rows that come out wrong. Each fit may estimate its own prior, or keep that of the whole sample.
#
# <!-- task: leave_one_out_error -->


# %%
def leave_one_out_error(X, y):
    """Return the fraction of rows misclassified by a rule fitted to all the other rows."""
    # BEGIN SOLUTION: return ...
    errors = 0
    for i in range(len(X)):
        b, c = rule(*estimate(np.delete(X, i, axis=0), np.delete(y, i)))
        errors += classify(X[i : i + 1], b, c)[0] != y[i]
    return errors / len(X)
    # END SOLUTION


# %%
lab.check("leave_one_out_error")  # stuck? lab.hint("leave_one_out_error")

# %% [markdown]
# ### Task 4.6 · Three estimates of the error (1 point)
#
# Your data are simulated, so you can have what real life never offers: 5000 fresh rows from the same population. Compute three fractions:
#
# - `training_error`: how often your `b, c` are wrong on `X`;
# - `loo_error`: the leave-one-out error on `X`;
# - `fresh_error`: how often the same `b, c` are wrong on `X_fresh`.
#
# The cell also prints the Bayes error, the least that any rule can achieve in this population.
#
# <!-- task: errors -->

# %%
X_fresh, y_fresh = lab.data.fresh

# BEGIN SOLUTION: training_error, loo_error, fresh_error = ..., ..., ...
training_error = np.mean(classify(X, b, c) != y)
loo_error = leave_one_out_error(X, y)
fresh_error = np.mean(classify(X_fresh, b, c) != y_fresh)
# END SOLUTION
lab.show(training_error=training_error, loo_error=loo_error, fresh_error=fresh_error)
lab.show(bayes_error=labcore.bayes_error(*lab.data.population))

# %%
lab.check("errors")  # stuck? lab.hint("errors")

# %% [markdown]
# ### Task 4.7 · Conclusion on the classifier (2 points)
#
# In three to five sentences:
#
# 1. Put your four errors in order, and explain the order. Which differences could be chance?
# 2. If you had only the 60 rows, what error would you report for your classifier, and how sure would you be of it?
#
# <!-- task: conclusion -->

# %% [markdown]
# **Answer 4.7.**
# <!-- answer: conclusion placeholder=6b5e8a6e -->
# The training error (3.3%) is lowest, then come leave-one-out (6.7%), the Bayes error (9.3%) and the error on fresh rows (9.4%). No rule can really beat the Bayes error, so the training error flatters: the rule was tuned to the very rows that judge it. The fresh error is near the truth, and a little above the Bayes error because my parameters are only estimates.
#
# With only the 60 rows I would report the leave-one-out error, since no row there judges a rule that has seen it. It is just 4 mistakes in 60, uncertain by about $\sqrt{0.07 \cdot 0.93 / 60} \approx 3$ points, so its gap to 9.4% may well be chance.

# %% [markdown]
# **Rubric.**
#
# - **0.5** Explains that the training error is too low because the same rows fit and judge the rule. <!-- item: training_error -->
# - **0.5** Says that estimated parameters cost something over the Bayes error. <!-- item: estimation_cost -->
# - **0.5** Reports the leave-one-out error. <!-- item: leave_one_out -->
# - **0.5** Says that 60 rows leave it uncertain by several points. <!-- item: uncertainty -->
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
# Next: [lesson 5](../notebooks/05_control_questions.ipynb).
#
# <!-- given: next_lesson_5_notebooks_05_control_questions -->
