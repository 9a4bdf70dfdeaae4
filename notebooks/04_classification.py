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
# # Lesson 4. Classification
#
# **Goals.** After this lesson you can:
#
# - derive the best rule for two normal classes, and estimate it from a sample;
# - explain how this rule is related to the discriminant factor of lesson 2;
# - choose between a linear and a quadratic rule;
# - measure a classifier's error without deceiving yourself.
#
# **Time:** about 80 minutes; there is a good place for a break after 4.4. **You need:** lessons
# [2](02_discriminant_factors.ipynb) and [3](03_simulation.ipynb).
#
# **Steps:** a puzzle (4.1) → the rule (4.2–4.4) → curved boundaries (4.5) → honest errors (4.6) → more
# classes (4.7) → R, MATLAB and scikit-learn (4.8).

# %%
from statistics import NormalDist

import numpy as np
import pandas as pd

import labcore
from labcore.plots import illustrations as draw

# %% [markdown]
# ## 4.1 One variable
#
# A blood test gives a number $x$. In ill people (class $+1$) it is normal with mean $\mu_+ = 10$. In
# healthy people (class $-1$) it is normal with mean $\mu_- = 2$. Both classes have variance
# $\sigma^2 = 2$. The curves below are their *densities* $f_+$ and $f_-$: the higher the curve, the more
# often that value occurs in the class.

# %%
draw.two_densities(mean_plus=10, mean_minus=2, variance=2)

# %% [markdown]
# Suppose that the two classes are equally common. Then it is natural to choose the class whose mean is
# nearer. We say $+1$ when $(x - \mu_+)^2 < (x - \mu_-)^2$. Open the brackets, and $x^2$ cancels:
#
# $$2(\mu_+ - \mu_-)\,x + \mu_-^2 - \mu_+^2 > 0, \qquad \text{here} \qquad 16x - 96 > 0 .$$
#
# The rule is *linear* in $x$, and its **threshold** is $x = 6$, halfway between the means.
#
# > **The puzzle.** A patient has $x = 7$, which is above the threshold. But the illness is rare: only one
# > person in a thousand has it. Is this patient more probably ill or healthy?
#
# Let us count. Test a million people. About 1000 are ill and 999,000 are healthy. How many in each group
# get a result near 7, say in an interval of width 0.2? The fraction is the density times this width.

# %%
ill = 1000 * NormalDist(mu=10, sigma=np.sqrt(2)).pdf(7) * 0.2
healthy = 999_000 * NormalDist(mu=2, sigma=np.sqrt(2)).pdf(7) * 0.2
print(f"ill: {ill:.0f}, healthy: {healthy:.0f}, chance of being ill: {ill / (ill + healthy):.0%}")

# %% [markdown]
# The chance is only 5%. A result of 7 is unusual for a healthy person, but there are very many healthy
# people. A good rule must know how common each class is.

# %% [markdown]
# ## 4.2 The rule with priors
#
# Let $p$ be the probability of class $+1$ *before* we see $x$. It is called the **prior**. The count that
# we just made is **Bayes' formula** for the probability *after* we see $x$, the **posterior**:
#
# $$P(+1 \mid x) = \frac{p f_+(x)}{p f_+(x) + (1-p) f_-(x)} .$$
#
# At each $x$, we are wrong least often if we name the more probable class. So no rule makes fewer errors
# than the **Bayes rule**: say $+1$ when $p f_+(x) > (1-p) f_-(x)$.
#
# Now let $x$ be a vector of $k$ variables, and let the classes be $N(\mu_+, \Sigma)$ and
# $N(\mu_-, \Sigma)$, with **one** covariance matrix. The normal density is
#
# $$f_\pm(x) = \frac{1}{\sqrt{(2\pi)^k \det\Sigma}} \, \exp\Big(-\tfrac12 (x - \mu_\pm)^{\mathsf T} \Sigma^{-1} (x - \mu_\pm)\Big) .$$
#
# **Step 1. Take logarithms** of both sides of the rule, and multiply by 2. The fraction in front of
# $\exp$ is the same on both sides, and cancels:
#
# $$2\ln p - (x - \mu_+)^{\mathsf T} \Sigma^{-1} (x - \mu_+) > 2\ln(1-p) - (x - \mu_-)^{\mathsf T} \Sigma^{-1} (x - \mu_-) .$$
#
# **Step 2. Open the brackets.** Each quadratic form has three terms:
#
# $$(x - \mu)^{\mathsf T} \Sigma^{-1} (x - \mu) = x^{\mathsf T} \Sigma^{-1} x - 2\mu^{\mathsf T} \Sigma^{-1} x + \mu^{\mathsf T} \Sigma^{-1} \mu .$$
#
# The first term is the same on both sides, so it cancels, just as $x^2$ did in 4.1.
#
# **Step 3. Move everything to the left.** The rule becomes: say $+1$ when $b^{\mathsf T} x + c > 0$, with
#
# $$b = 2\,\Sigma^{-1}(\mu_+ - \mu_-), \qquad c = \mu_-^{\mathsf T} \Sigma^{-1} \mu_- - \mu_+^{\mathsf T} \Sigma^{-1} \mu_+ - 2\ln\frac{1-p}{p} .$$
#
# The boundary $b^{\mathsf T} x + c = 0$ is flat, which is why the method is called **linear discriminant analysis**
# (LDA). In this lesson $c$ is a number, not a direction. The prior appears only in $c$: it shifts the
# boundary, and does not turn it.
#
# > **Predict.** As the illness becomes rarer, which way does the threshold $-c/b$ move?

# %%
for p in [0.5, 0.1, 0.001]:
    b, c = labcore.bayes_rule(10, 2, 2, p)  # the two means, the variance, the prior
    print(f"p = {p:<5}  b = {b[0]:.0f}  c = {c:.1f}  threshold = {-c / b[0]:.2f}")

# %% [markdown]
# The first line is the rule of 4.1, divided by $\sigma^2$. Then the threshold moves towards the mean of the
# rare class: we ask for stronger evidence. With $p = 0.001$ the threshold is 7.73, so
# our patient is classed as healthy.
#
# The value $b^{\mathsf T} x + c$ says more than yes or no. By step 1 it is twice the logarithm of the *odds*
# $p f_+ / ((1-p) f_-)$. So we can get the posterior back from it, and it agrees with our count.

# %%
odds = np.exp((b[0] * 7 + c) / 2)
print(f"chance of being ill: {odds / (1 + odds):.0%}")

# %% [markdown]
# The article on which this part of the lab is based has a misprint: it puts $\mu_-$ in *both* quadratic
# terms of $c$. They would then cancel, and for $p = 0.5$ the threshold would be 0, not 6. Test every
# formula on an example whose answer you know.
#
# > **Try it.** Lower the prior of class $+1$. One kind of error becomes rarer, and the other more common.
# > Which is which? (Section 4.6 explains the ROC curve.)

# %%
import labcore

labcore.demos.priors_and_threshold()

# %% [markdown]
# ## 4.3 Estimating the parameters
#
# In practice nobody tells us $\mu_+$, $\mu_-$, $\Sigma$ and $p$. We have only a **training sample**: rows
# $x_i$ with known labels $y_i$. Let us simulate one, so that we can compare the estimates with the truth.
# We take 400 points around $(6, 6)$ and 600 around $(2, 2)$.

# %%
mu_plus, mu_minus, Sigma = [6, 6], [2, 2], [[1.5, 0.3], [0.3, 1.5]]
rng = np.random.default_rng(1)
X = np.vstack([labcore.modl(mu_plus, Sigma, 400, rng), labcore.modl(mu_minus, Sigma, 600, rng)])
y = np.repeat([1, -1], [400, 600])

# %%
draw.labelled_sample(X, y)

# %% [markdown]
# The method of **maximum likelihood** chooses the parameters under which our sample is most probable. Here
# its answers are the ones that you would guess. The prior is the fraction of rows in class $+1$, and each
# mean is the mean of its class.

# %%
print("prior:", np.mean(y == 1))
print("means:", X[y == 1].mean(axis=0).round(2), X[y == -1].mean(axis=0).round(2))

# %% [markdown]
# For the covariance, measure each row from the mean of **its own class**, $\hat\mu_{y_i}$, and average over
# all $N$ rows. This is the **pooled** covariance matrix:
#
# $$\hat\Sigma = \frac1N \sum_{i=1}^N (x_i - \hat\mu_{y_i})(x_i - \hat\mu_{y_i})^{\mathsf T} .$$
#
# It is the average of the two classes' own covariance matrices, weighted by their sizes.
#
# > **Predict.** Why not simply take the covariance of all the rows together?

# %%
own = [np.cov(X[y == label], rowvar=False, ddof=0) for label in (1, -1)]  # ddof=0 divides by n
print((0.4 * own[0] + 0.6 * own[1]).round(2), np.cov(X, rowvar=False).round(2), sep="\n\n")

# %% [markdown]
# The pooled matrix, above, is close to the true $\Sigma$. The other one also contains the gap between the
# classes: it is the *total* of section 2.5, and we need the *within*.
#
# `labcore.lda` makes all these estimates. Like R, it divides by $N - 2$, because two means were estimated.
# With `estimator="mle"` it divides by $N$. For 1000 rows the difference is tiny.

# %%
fit = labcore.lda(X, y)
fit

# %% [markdown]
# The coefficients under LD1, the first linear discriminant, are the vector $b$ on another scale. They are
# scaled so that the score has variance 1 within each class. The *standardised* coefficients are these, times
# each variable's standard deviation within the classes: read them as weights, as in 2.6. The lines at the
# bottom are explained below and in 4.7.
#
# To classify, compute `X @ b + c` and look at its sign. That is what `fit.predict` does. Each point now has
# a true class and a predicted class, so there are four outcomes.

# %%
labcore.plots.outcomes(fit, X, y)

# %% [markdown]
# The errors lie where the clouds overlap, and even the true Bayes rule would make some. How many? That
# depends on the **Mahalanobis distance** $\Delta$: the distance between the means, measured in standard
# deviations along the best direction.
#
# $$\Delta^2 = (\mu_+ - \mu_-)^{\mathsf T} \Sigma^{-1} (\mu_+ - \mu_-) .$$
#
# With equal priors the threshold is $\Delta/2$ standard deviations from each mean. So the least possible
# error, the **Bayes error**, is $\Phi(-\Delta/2)$: the chance that a standard normal number falls below
# $-\Delta/2$. With unequal priors it is smaller. Let us set our estimates beside the truth.

# %%
b, c = labcore.bayes_rule(mu_plus, mu_minus, Sigma, p=0.4)
delta = np.sqrt(b @ np.subtract(mu_plus, mu_minus) / 2)
error = labcore.bayes_error(mu_plus, mu_minus, Sigma, p=0.4)
population = [*b / (2 * delta), *b, c, delta, 100 * error]  # *b unpacks the entries of b

# %%
b, c = fit.rule
sample = [*fit.scaling[:, 0], *b, c, fit.mahalanobis, 100 * np.mean(fit.predict(X) != y)]
columns = ["LD1, x1", "LD1, x2", "b1", "b2", "c", "distance", "error, %"]
pd.DataFrame([population, sample], ["population", "sample"], columns).round(3)

# %% [markdown]
# The estimates are close to the truth, but not equal to it. The article's own random sample gave the
# coefficients 0.565 and 0.500, where the population has 0.527 twice. Change the seed above, and you will
# get others. The error on one sample can even fall below the Bayes error of 1.71%, by luck.

# %% [markdown]
# ## 4.4 Fisher's direction is the Bayes direction
#
# Put two formulas side by side:
#
# $$\text{lesson 2:}\quad W^{-1}(\bar y - \bar x), \qquad\qquad \text{this lesson:}\quad b = 2\,\hat\Sigma^{-1}(\hat\mu_+ - \hat\mu_-) .$$
#
# The first came from geometry, and assumed nothing about the distribution. The second came from
# probability. But the pooled covariance is the scatter within the classes divided by a number, so they
# are **the same direction**. Let us check this on the two penguin species of lesson 2.

# %%
penguins = labcore.load_dataset("penguins")
pair = penguins[penguins["species"] != "Gentoo"]
by_species = pair.set_index("species")
adelie, chinstrap = by_species.loc["Adelie"], by_species.loc["Chinstrap"]

# %%
fisher, _ = labcore.discr1(adelie, chinstrap)
pair_fit = labcore.lda(pair, "species")  # the labels may be a column of the table
b, c = pair_fit.rule
pd.DataFrame({"Fisher": fisher, "Bayes": b / np.linalg.norm(b)}, index=adelie.columns).round(3)

# %% [markdown]
# The small difference comes from the lab's weights $n - k$, where the pooled covariance has $n - 1$.
#
# So the classifier works in two steps: **project on Fisher's direction, then compare with a threshold.**
# Probability adds two things to lesson 2. It says where the threshold goes. And it says when no other rule
# can do better: when the classes are normal, with one covariance matrix.

# %%
labcore.plots.projection_histograms(pair_fit, pair, "species")

# %% [markdown]
# ## 4.5 LDA or QDA
#
# What if the classes have different covariance matrices, $\Sigma_+$ and $\Sigma_-$? Go back to 4.2. The
# determinants no longer cancel in step 1, and $x^{\mathsf T} \Sigma^{-1} x$ no longer cancels in step 2. We choose
# the class $j$ with the larger value of
#
# $$2\ln p_j - \ln\det\Sigma_j - (x - \mu_j)^{\mathsf T} \Sigma_j^{-1} (x - \mu_j) ,$$
#
# where $p_j$ is its prior. The boundary is now a curve of the second degree. This is **quadratic
# discriminant analysis** (QDA). Here is a tight class next to a wide one.

# %%
tight = labcore.modl([0, 0], 0.3 * np.eye(2), 150, rng)
wide = labcore.modl([1, 1], 3 * np.eye(2), 150, rng)
X, y = np.vstack([tight, wide]), np.repeat([-1, 1], 150)
draw.linear_and_quadratic(X, y)

# %% [markdown]
# No straight line can surround the tight class, so QDA wins. And QDA includes LDA as a special case. Then
# why not always use it?
#
# Because it must estimate more. A covariance matrix has $k(k+1)/2$ different entries, and QDA needs one
# matrix for each class. Every estimate brings its own error.
#
# > **Predict.** We simulate two classes in 8 variables, train both rules, and count their errors on new
# > data. On the left the covariances are equal, and on the right they differ. Does QDA win everywhere on
# > the right?

# %%
draw.learning_curves(k=8, variance_ratios=[1, 2])

# %% [markdown]
# With equal covariances, QDA only loses. With different covariances it wins *if it has enough rows*. With
# few rows, the wrong but simple model beats the right but complicated one.
#
# > **Try it.** Press "Equal covariances", then stretch the cloud $Y$ more and more. When does the curved
# > boundary start to pay? Does the answer change with fewer rows?

# %%
import labcore

labcore.demos.lda_against_qda()

# %% [markdown]
# ## 4.6 Judging a classifier
#
# The breast cancer data have 30 measurements for each of 569 tumours, benign or malignant. Pretend that we
# have only 50 of the tumours, and lock the others away. We train LDA, and count its errors on these same 50
# rows. This is the **training error**.

# %%
tumours = labcore.load_dataset("breast_cancer")
X, y = tumours.drop(columns="diagnosis").to_numpy(), tumours["diagnosis"].to_numpy()
order = np.random.default_rng(1).permutation(len(X))
few, locked = order[:50], order[50:]

# %%
fit = labcore.lda(X[few], y[few])
print(f"training error: {np.mean(fit.predict(X[few]) != y[few]):.0%}")

# %% [markdown]
# > **Predict.** Not one mistake! What will the error be on the tumours that we locked away?

# %%
print(f"error on fresh rows: {np.mean(fit.predict(X[locked]) != y[locked]):.0%}")

# %% [markdown]
# With 30 coefficients for 50 rows, the rule has fitted the accidents of its sample. This is **overfitting**.
# The training error is like an exam whose questions the student has already seen.
#
# ### Leave one out
#
# Could we have known this from the 50 rows alone? Yes. Set one row aside, train on the other 49, and test
# on that row. The slice `i : i + 1` keeps the row as a matrix with one row.

# %%
i = 0
without = labcore.lda(np.delete(X[few], i, axis=0), np.delete(y[few], i))
print("predicted:", without.predict(X[few][i : i + 1])[0], "  true:", y[few][i])

# %% [markdown]
# The rule that had seen this tumour got it right, and this one does not. Repeat the step for every `i`, and
# count the mistakes. Each row is judged by a rule that has never seen it.
# The fraction of mistakes is the **leave-one-out error**. `labcore` has a fast formula for it.

# %%
error = labcore.leave_one_out(X[few], y[few]).error
print(f"leave-one-out error: {error:.0%}, standard error: {np.sqrt(error * (1 - error) / 50):.0%}")

# %% [markdown]
# This is an honest warning. It is not a precise one: an error rate $e$, counted on $N$ rows, has a standard
# error of about $\sqrt{e(1-e)/N}$. And we tried only one choice of 50 tumours. Here are a hundred.

# %%
draw.three_errors(X, y, rows=50, repeats=100)

# %% [markdown]
# The training error is nearly always zero, and so it tells us nothing. The leave-one-out error is about right
# on average, though a single value can be far off.
#
# > **Try it.** In a simulation we also know the *true* error. Add variables and keep the number of rows.
# > Which of the three errors improves? Which estimate follows the truth?
# > Then turn on *shrinkage*, which is `lda(X, y, shrinkage="auto")`: it pulls the estimated correlations
# > towards zero, so the rule fits less of the noise, and it works even with more variables than rows.

# %%
import labcore

labcore.demos.too_few_rows()

# %% [markdown]
# ### Two kinds of error
#
# Now use all 569 tumours. The **confusion matrix** counts the leave-one-out predictions for each true class.

# %%
honest = labcore.leave_one_out(X, y)
print(f"leave-one-out error: {honest.error:.1%}")
labcore.plots.confusion(honest)

# %% [markdown]
# An error of 4.2% sounds good, but one number hides two things. It is only an estimate: another 569 tumours
# would give another. And it mixes the classes. The **recall** of a class is the fraction of its rows that the rule finds.

# %%
low, high = honest.error_interval
print(f"95% interval for the error: {low:.1%} to {high:.1%}")
for name, recall in zip(honest.classes, honest.recall, strict=True):
    print(f"recall of {name}: {recall:.1%}")

# %% [markdown]
# So almost all the mistakes are of the dangerous kind: about one malignant tumour in ten is
# called benign. We can trade one kind for the other by moving the threshold. Let us raise the alarm when the
# posterior probability of "malignant" is above 5%, not above 50%.

# %%
risk, malignant = honest.posterior[:, 1], y == "malignant"
for level in [0.5, 0.05]:
    missed, false_alarms = np.sum(risk[malignant] <= level), np.sum(risk[~malignant] > level)
    print(f"alarm above {level:.0%}: {missed} missed, {false_alarms} false alarms")

# %% [markdown]
# The **ROC curve** shows all thresholds at once. It plots the fraction of malignant tumours that we find
# against the fraction of benign ones that raise a false alarm. A perfect rule reaches the top left corner,
# and guessing gives the diagonal. The area under the curve is 1 for the first, and 1/2 for the second.
# Which point is best depends on the cost of each mistake, and the data
# cannot tell us that.

# %%
labcore.plots.roc(labcore.roc_curve(y, risk))

# %% [markdown]
# ## 4.7 Three classes
#
# Nothing in Bayes' formula needs exactly two classes. Give each class its prior and its mean, keep one pooled
# covariance, and choose the class with the largest posterior. Each pair of classes is then divided by a
# straight line. Here are all three penguin species, by their bills alone.

# %%
bills = penguins[["bill_length_mm", "bill_depth_mm", "species"]]
labcore.plots.decision_regions(labcore.lda(bills, "species"), bills, "species")

# %% [markdown]
# Now use all four measurements. Three centres span a plane, so this time there are **two** discriminants,
# and both separate the centres. In general, $g$ classes give at most $g - 1$.

# %%
fit = labcore.lda(penguins, "species")
fit

# %%
labcore.plots.discriminant_plane(fit, penguins, "species")

# %% [markdown]
# Compare this with the principal plane in 1.5. LD1 separates the Gentoos, and LD2 separates the two species
# that overlapped there. The shares on the axes count only the scatter *between* the classes, unlike the $r$ of
# lesson 2.
#
# A statistics course adds two tests. Each gives a **p-value**: the probability of a result at least this
# extreme if there were no real difference.
#
# - **Wilks' lambda** asks whether the *means* differ. It is the determinant of the scatter within, divided by
#   that of the total scatter. Near 1 means no separation, and near 0 means good separation.
# - **Box's M** asks whether the *covariance matrices* differ, which LDA assumes they do not.

# %%
print(fit.wilks, labcore.box_m(penguins, "species"), sep="\n\n")

# %% [markdown]
# Both p-values are tiny. So the means differ, and so do the covariances.
#
# > **Predict.** The assumption of LDA is false here. Will QDA make fewer errors?

# %%
for method in ["lda", "qda"]:
    wrong = labcore.leave_one_out(penguins, "species", method=method).error * len(penguins)
    print(f"{method}: {wrong:.0f} of {len(penguins)} wrong")

# %% [markdown]
# Only one fewer. A difference can be real and still too small to matter. Choose between rules by their honest errors,
# not by a test.

# %% [markdown]
# ## 4.8 Other software
#
# The same analysis is one call in every statistical package.
#
# | | `labcore` | scikit-learn | R, package MASS | MATLAB |
# |:--|:--|:--|:--|:--|
# | Fit LDA | `f = lda(X, y)` | `f = LinearDiscriminantAnalysis()`, then `f.fit(X, y)` | `f <- lda(X, y)` | `f = fitcdiscr(X, y)` |
# | Fit QDA | `qda(X, y)` | `QuadraticDiscriminantAnalysis` | `qda(X, y)` | add `'DiscrimType', 'quadratic'` |
# | Classes | `f.predict(X)` | `f.predict(X)` | `predict(f, X)$class` | `predict(f, X)` |
# | Posteriors | `f.predict_proba(X)` | `f.predict_proba(X)` | `predict(f, X)$posterior` | second output of `predict` |
# | Leave one out | `leave_one_out(X, y)` | `cross_val_predict` with `LeaveOneOut()` | add `CV = TRUE` | add `'Leaveout', 'on'` |
#
# If their numbers differ from yours, look at the conventions first.
#
# | | `labcore` | scikit-learn 1.9 | R, package MASS | MATLAB |
# |:--|:--|:--|:--|:--|
# | Pooled covariance, $g$ classes | over $N - g$; over $N$ with `estimator="mle"` | over $N$ | over $N - g$; over $N$ with `method = "mle"` | over $N - g$ |
# | Default priors | class fractions | class fractions | class fractions | class fractions; equal in the older `classify` |
# | Your own priors | by name or by position | by position | by position | by position, or by name in a structure |
# | The rule for two classes | `f.rule` is $b$, $c$ | `coef_`, `intercept_` are $b/2$, $c/2$ | not given | `Linear`, `Const` of `f.Coeffs(2,1)` are $b/2$, $c/2$ |
# | Discriminant coefficients | `f.scaling` | `f.scalings_` | `f$scaling` | from `eig(f.BetweenSigma, f.Sigma)` |
#
# The sign of a discriminant is arbitrary in all of them. Class $+1$ is the second label in sorted order.

# %% [markdown]
# ## Summary
#
# - The Bayes rule names the most probable class. For normal classes with one covariance matrix it is linear:
#   $b^{\mathsf T} x + c > 0$.
# - $b$ is Fisher's direction. The prior moves only the threshold, towards the rarer class.
# - We estimate the parameters by the class fractions, the class means and the pooled covariance.
# - QDA gives each class its own covariance. It wins when they really differ and there are enough rows.
# - The training error flatters. Report the leave-one-out error, or the error on fresh rows, and look at both
#   kinds of mistake.
#
# ## Notation
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $y_i$ | `y` | the label of row $i$: $+1$ or $-1$ |
# | $\mu_+$, $\mu_-$ | `mu_plus`, `mu_minus` | the means of the classes |
# | $\Sigma$ | `Sigma` | their common covariance matrix |
# | $p$ | `p` | the prior probability of class $+1$ |
# | $f_+$, $f_-$ | | the densities of the classes |
# | $b$, $c$ | `b, c = fit.rule` | the vector and the number in the rule $b^{\mathsf T} x + c > 0$ |
# | $\Delta$ | `fit.mahalanobis` | the Mahalanobis distance between the means |
# | $\Phi$ | `NormalDist().cdf` | the standard normal distribution function |
#
# **Next:** build and judge your own classifier in [exercise 4](../exercises/04_classification.ipynb). Then read
# [lesson 5, Control questions](05_control_questions.ipynb).
