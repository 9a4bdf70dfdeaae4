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
# # Principal components and discriminants, live
#
# 1. [Turn the line](#Turn-the-line)
# 2. [The lab's four panels](#The-lab's-four-panels)
# 3. [Priors and the threshold](#Priors-and-the-threshold)
# 4. [LDA against QDA](#LDA-against-QDA)
# 5. [Units](#Units)
# 6. [Too few rows](#Too-few-rows)
# 7. [Two clouds in space](#Two-clouds-in-space)
#
# Page Down and Page Up move between the demos.

# %% [markdown]
# ## Turn the line
#
# *For lessons 1 and 2. The notes under each heading are for the lecturer: `labcore demo` serves
# this notebook without them and without code. Put each demo's question to the class, take a vote,
# and only then move a slider.*
#
# Every point is dropped on the line. The green curve is the variance of all the projections. The
# purple one is Fisher's ratio: the squared distance between the two projected centres, over the
# variance within the clouds. Turn the line to the top of the green curve and the histograms
# coincide. They part at the top of the purple one, where the variance is near its least.
# PCA never sees the labels, so it has no reason to keep the classes apart.

# %%
import labcore

labcore.demos.turn_the_line()

# %% [markdown]
# ## The lab's four panels
#
# *For lesson 3.* The correlations give the eigenvectors $P$, the three eigenvalues give $Q$, and
# the clouds have covariances $P^\top Q P$ and $P Q P^\top$. While the centres are far apart, the
# gap between them is the largest spread there is, and all three planes show it. **PCA misses the
# gap** puts it along the clouds' thinnest direction, which `factor1` throws away.
#
# The switch swaps in the printed `modl` and `discr1`. The first draws from the wrong covariance.
# The second weights each mean by its sample's size, so with $n_1 \ne n_2$ its answer changes when
# *shift* moves both clouds together along $x_1$. The panels follow the clouds as they shift,
# and the box changes its scale to hold every point.

# %%
import labcore

labcore.demos.four_panels()

# %% [markdown]
# ## Priors and the threshold
#
# *For lesson 4.* Each density is multiplied by its prior, so the Bayes threshold stands where the
# curves cross, and the two shaded tails add up to the error. As class +1 grows rare the threshold
# moves *towards* it: the total error falls, and the rare class pays, since far fewer of its members
# are found. Push the threshold off the crossing, and the error can only rise. The prior moves the
# point along the ROC curve; only the distance between the means changes the curve itself.

# %%
import labcore

labcore.demos.priors_and_threshold()

# %% [markdown]
# ## LDA against QDA
#
# *For lesson 4.* The ellipses are the covariances that each method has estimated: one for both
# classes in LDA, one for each in QDA. Stretch and turn Y, and no straight line can follow. With a
# common centre LDA does no better than a coin. Now make the covariances equal and the sample small,
# and press **New sample** several times: QDA's boundary swings about, and its true error is usually
# the larger, because it spends its few rows on differences that are not there.

# %%
import labcore

labcore.demos.lda_against_qda()

# %% [markdown]
# ## Units
#
# *For lessons 1 and 5.* Two species of penguin, with three lengths in millimetres and the mass in
# kilograms. The first factor of covariance PCA follows whichever variable has the largest numbers; the
# percentage is its share. Correlation PCA does not move at all. The discriminant's coefficients do
# move, by just enough to leave every score in its place, which is why they can be read as weights
# only after standardising.

# %%
import labcore

labcore.demos.units()

# %% [markdown]
# ## Too few rows
#
# *For lesson 4.* Only the first variable tells the classes apart; the others are noise. With nearly
# as many variables as rows, LDA finds a direction that splits its own sample perfectly and new rows
# hardly at all. Leave-one-out is not fooled, though on so few rows it is noisy: press **New sample** to see
# how much. Set the distance to zero for the starkest case, then
# add rows and watch the three errors close in on the Bayes error. **Shrinkage** pulls the estimated
# correlations towards zero: the training error rises, the true error falls, and LDA works even with more
# variables than rows. These variables really are uncorrelated, which is shrinkage's best case.

# %%
import labcore

labcore.demos.too_few_rows()

# %% [markdown]
# ## Two clouds in space
#
# *For lesson 3.* The lab's own clouds, on one scale along all three axes. Facing the principal
# plane, the points spread as widely as they can. Facing the discriminant plane, the first factor
# runs from left to right, and the gap is as wide as it can be for the thickness of the clouds.

# %%
import labcore

labcore.demos.rotating_clouds()
