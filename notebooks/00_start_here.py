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
# # Lesson 0. Start here
#
# Somebody measured 342 penguins, four numbers for each bird. Can you see all four numbers in one
# flat picture? Can you tell the species of a new bird from its numbers alone? The first question
# leads to **principal components**, and the second to **discriminant analysis**. In this workbook
# you will derive both methods, program them yourself, and learn when to trust them.
#
# You need linear algebra: matrix products, eigenvectors, quadratic forms. You do not need to know
# NumPy. This lesson teaches the small part of it that we use.
#
# **Goals.** After this lesson you can:
#
# - run a notebook, check an exercise and hand it in;
# - select rows and columns of an array, and multiply matrices;
# - avoid the two traps in `np.cov` and `np.linalg.eigh`;
# - write a short function and draw a scatter plot.
#
# **Time:** about 40 minutes. If you know NumPy, read only 0.1, 0.2 and 0.5.
#
# **Steps:** the workbook (0.1, 0.2) → arrays (0.3–0.5) → functions and plots (0.6) → a dictionary
# for MATLAB and R users (0.7).

# %% [markdown]
# ## 0.1 How the workbook works
#
# A notebook is a list of *cells*. This cell holds text, and the next one holds code. Click on the
# code and press **Shift+Enter** to run it. The value of its last line appears below it.

# %%
birds = 342
birds * 4

# %% [markdown]
# A name such as `birds` lives until you restart the *kernel*, the Python process behind the
# notebook. So the order in which you run cells matters: go from top to bottom. If something looks
# strange, choose **Kernel → Restart Kernel and Run All Cells**.
#
# ### Lessons and exercises
#
# The command `labcore start` (or `python run.py start`) made your workspace. It has two folders.
# Read a lesson in `notebooks/`, then solve the exercise of the same name in `exercises/`.
#
# | Lesson | Question | Exercise |
# |:--|:--|:--|
# | [1. Principal factors](01_principal_factors.ipynb) | Which flat picture of the data loses least? | [Task 1 of the lab](../exercises/01_principal_factors.ipynb) |
# | [2. Discriminant factors](02_discriminant_factors.ipynb) | Which direction separates two groups? | [Task 2 of the lab](../exercises/02_discriminant_factors.ipynb) |
# | [3. Simulation](03_simulation.ipynb) | How do we make data with a given covariance? | [Task 3 of the lab](../exercises/03_simulation.ipynb) |
# | [4. Classification](04_classification.ipynb) | To which group does a new point belong? | [Your own classifier](../exercises/04_classification.ipynb) |
# | [5. Control questions](05_control_questions.ipynb) | Can you explain all this? | [The six questions](../exercises/05_control_questions.ipynb) |
#
# Each notebook is an `.ipynb` file with a `.py` twin. JupyterLab keeps the two in step when you
# save. Work in the `.ipynb`, and leave the twin where it is.
#
# A lesson often stops and asks you to **predict** a result. Decide on an answer before you look:
# a wrong guess teaches more than no guess. To hide the stored answers, choose
# **Edit → Clear Outputs of All Cells**, and then run the cells one at a time.
#
# ### Solving an exercise
#
# The first cell of an exercise holds your `NAME`, your `VARIANT` and the line
# `lab = labcore.open_exercise(...)`. Run it first. The variant is a number that fixes your data,
# so your results differ from your neighbour's.
#
# | You want to | Do this |
# |:--|:--|
# | Solve a task | Replace each `...` with your code, and run the cell. |
# | Know whether it is right | Run the check below it, such as `lab.check("centre")`. It says **passed**, **not yet right** (with the likely cause) or **not started**. |
# | Get help | Run `lab.hint("centre")` for a nudge. Run it again for the formula, and again for a worked step. |
# | Write an answer in words | Double-click the text cell that begins like **Answer 1.8.**, keep that label, and write after it. |
# | See what is left | Run `lab.progress()` at the end of the exercise. |
#
# ### Handing in
#
# 1. Save your notebooks, and open a terminal: **File → New → Terminal**.
# 2. Type `labcore check`. It runs every exercise again from the top, as the grader will. This
#    finds, for example, code that works only because of a cell that you have since deleted.
# 3. Type `labcore report` to write your lab report.
# 4. Type `labcore submit`, and hand in the zip that it writes.

# %% [markdown]
# ## 0.2 Check your installation
#
# Run the next three cells. The first loads NumPy, under its usual short name `np`, and `labcore`,
# the library of this workbook. You should see a table of three penguins.

# %%
import numpy as np

import labcore

labcore.load_dataset("penguins").head(3)

# %% [markdown]
# The second cell solves a problem whose answer we know. Points on a straight line fit into a
# plane with nothing lost, so the share that two principal factors keep must be 100%.

# %%
c, d, q = labcore.factor1([[0, 0, 0], [1, 2, 3], [2, 4, 6], [3, 6, 9]])
print(f"share kept: {q:.0%}")

# %% [markdown]
# The third cell is a live demo. Drag its slider: the picture should follow.
#
# > **Try it.** At which angle do the two groups overlap least? Is it the angle at which the points
# > are spread most widely? Lessons 1 and 2 find both angles by calculation.

# %%
import labcore

labcore.demos.turn_the_line()

# %% [markdown]
# If all three cells worked, you are ready. If not:
#
# | If you see | Then |
# |:--|:--|
# | `ModuleNotFoundError` | This JupyterLab uses another Python. Close it, and open the workspace with `labcore start` or `python run.py start`. |
# | `NameError` | You skipped a cell. Run the notebook from the top. |
# | A picture that does not move | It is the stored picture. Run the cell. |

# %% [markdown]
# ## 0.3 Arrays and indexing
#
# A NumPy *array* is a vector or a matrix. In this workbook **a row is an observation** and **a
# column is a variable**. Here are $n = 4$ observations of $k = 3$ variables. The `shape` of the
# array is the pair $(n, k)$.

# %%
X = np.array([[1.0, 10, 7], [2, 30, 5], [3, 20, 4], [6, 40, 0]])
n, k = X.shape
X

# %% [markdown]
# We select with `X[rows, columns]`. **Counting starts at 0.** A colon alone means "all", and `-1`
# means "the last".

# %%
print("first row:  ", X[0])
print("last column:", X[:, -1])
print("one entry:  ", X[1, 2])

# %% [markdown]
# A *slice* `start:stop` includes `start` but **not** `stop`. If you leave one out, the slice runs
# to that end. The special slice `::-1` reverses the order.
#
# > **Predict.** Which numbers are in `X[1:3, :2]`?

# %%
X[1:3, :2]

# %% [markdown]
# ### Selecting by a condition
#
# Let `y` hold the class of each row, $+1$ or $-1$. A comparison gives an array of `True` and
# `False`, called a *mask*. Used as an index, the mask keeps the rows where it is `True`.

# %%
y = np.array([1, -1, -1, 1])
print(y == 1)
X[y == 1]

# %% [markdown]
# In arithmetic, `True` is 1 and `False` is 0. So the sum of a mask is a count, and its mean is a
# proportion. Python's `if` cannot ask about a whole array. For that we have `np.where(mask, a, b)`,
# which takes `a` where the mask is true, and `b` elsewhere.

# %%
guess = np.where(X[:, 0] > 2.5, 1, -1)
print("guess:", guess, " wrong:", np.sum(guess != y), " error rate:", np.mean(guess != y))

# %% [markdown]
# ### Along an axis
#
# `sum`, `mean` and `std` (standard deviation) use all the entries unless you give an `axis`. The
# axis that you name is the one that disappears. `axis=0` runs down the rows and leaves one number
# for each column. That is nearly always what we want.

# %%
print("of everything: ", X.mean().round(2))
print("of each column:", X.mean(axis=0))

# %% [markdown]
# Finally, `np.vstack` puts one sample under another, and `np.delete` makes a copy without one row.
# Neither changes `X`.

# %%
print("stacked:      ", np.vstack([X, X]).shape)
print("without row 2:", np.delete(X, 2, axis=0).shape)

# %% [markdown]
# ### Tables with names
#
# Real data come as a *DataFrame* of the pandas library: a table whose columns have names. We need
# little of it. `table["name"]` is one column, `drop` removes a column, and `to_numpy` gives the array.

# %%
table = labcore.load_dataset("penguins")
gentoo = table[table["species"] == "Gentoo"].drop(columns="species")
gentoo.to_numpy().shape

# %% [markdown]
# ## 0.4 Products and broadcasting
#
# The matrix product is `@`, and the transpose is `.T`. The signs `*`, `/` and `**` (power) work
# **entry by entry**.
#
# > **Predict.** What are `A * A` and `A @ A`?

# %%
A = np.array([[1, 2], [0, 3]])
print(A * A, A @ A, sep="\n\n")

# %% [markdown]
# A vector has only one axis. It is neither a row nor a column, and `.T` does nothing to it. The
# operator `@` treats it as whichever fits. So `v @ v` is the number $v^{\mathsf T} v$, and `v @ A @ v` is the
# quadratic form $v^{\mathsf T} A v$. For the *matrix* $v v^{\mathsf T}$ you need `np.outer`.

# %%
v = np.array([3, 4])
print("number:", v @ v, " form:", v @ A @ v, " length:", np.linalg.norm(v))
np.outer(v, v)

# %% [markdown]
# The product that we use most is a data matrix times a vector. It gives one number for each row:
# here, the first variable minus the third.

# %%
X @ np.array([1, 0, -1])

# %% [markdown]
# To find $A^{-1}v$, do not invert $A$. Solve the system $Au = v$, which is faster and more
# accurate. Computers round, so compare results with `np.allclose`, not with `==`.

# %%
u = np.linalg.solve(A, v)
np.allclose(A @ u, v)

# %% [markdown]
# ### Broadcasting
#
# In linear algebra you cannot subtract a vector from a matrix. In NumPy you can: the vector is
# repeated for every row. This is called *broadcasting*, and it saves us from writing loops.
#
# Here we subtract the first row from every row. (`draw` holds the lessons' ready-made pictures.)

# %%
from labcore.plots import illustrations as draw

draw.broadcasting(X, X[0])

# %%
X - X[0]

# %% [markdown]
# The vector needs one entry for each **column**. It works with `+`, `*` and `/` too:
# `X / np.array([1, 10, 1])` divides the second column by 10. If you get the error "operands could
# not be broadcast together", print the `.shape` of both sides.

# %% [markdown]
# ## 0.5 Covariance and eigenvectors in NumPy
#
# ### First trap: `np.cov` expects variables in rows
#
# The *covariance matrix* has an entry for each pair of variables, which says how they vary together.
# Lesson 1 derives it. Here we only learn to call it correctly.
#
# > **Predict.** `X` has 4 observations of 3 variables. What shape should its covariance matrix have?

# %%
print("np.cov(X):              ", np.cov(X).shape)
print("np.cov(X, rowvar=False):", np.cov(X, rowvar=False).shape)

# %% [markdown]
# It should be $3 \times 3$. The first call gives a wrong matrix and no warning, so **always write
# `rowvar=False`**.
#
# There is a smaller trap beside it. `np.cov` divides by $n - 1$, as we do, but `var` and `std`
# divide by $n$ unless you add `ddof=1`.

# %%
print("diagonal of cov:", np.diag(np.cov(X, rowvar=False)).round(2))
print("var, ddof=1:    ", X.var(axis=0, ddof=1).round(2))
print("var:            ", X.var(axis=0).round(2))

# %% [markdown]
# ### Second trap: the smallest eigenvalue comes first
#
# For a symmetric matrix use `np.linalg.eigh`. It returns the eigenvalues in **rising** order, and a
# matrix whose **columns** are the eigenvectors, each of length 1.

# %%
S = np.array([[7.0, 0, 0], [0, 2, 1], [0, 1, 2]])
values, vectors = np.linalg.eigh(S)
values.round(3)

# %% [markdown]
# So the eigenvector of the largest eigenvalue is the *last column*, `vectors[:, -1]`. It is not
# the last row, `vectors[-1]`. When in doubt, test the definition $Sv = \lambda v$.

# %%
column, row = vectors[:, -1], vectors[-1]
print("last column:", np.allclose(S @ column, values[-1] * column))
print("last row:   ", np.allclose(S @ row, values[-1] * row))

# %% [markdown]
# We usually want the largest first. `np.argsort` gives the positions that would sort an array, and
# `[::-1]` reverses them. Whenever you reorder the eigenvalues, reorder the columns in the same way:
# `vectors[:, order]`.

# %%
order = np.argsort(values)[::-1]
print("order:", order, " values:", values[order].round(3))

# %% [markdown]
# Two more facts will save you time.
#
# - If $v$ is an eigenvector, so is $-v$. Your computer may return the opposite sign to your
#   neighbour's. Both are right, and the checks accept both.
# - `np.linalg.eig`, without the `h`, accepts any square matrix. It returns the eigenvalues in
#   **no particular order**, and sometimes as complex numbers. Always sort them.

# %% [markdown]
# ## 0.6 Writing functions
#
# In the exercises you write functions. A function starts with `def`, its body is indented by four
# spaces, and `return` hands back the result. Several results are separated by commas.


# %%
def extremes(X):
    """Return the smallest and the largest value of each column."""
    return X.min(axis=0), X.max(axis=0)


# %%
low, high = extremes(X)
print(f"low {low}, high {high}, mean range {np.mean(high - low):.1f}")

# %% [markdown]
# The last line uses an *f-string*: Python fills in what stands between the braces. The format `.1f`
# means one decimal place, and `.1%` would show a percentage.
#
# The checks call your functions on several inputs, so keep three rules.
#
# 1. **Use only the arguments.** Take sizes from `X.shape` or `len(X)`, not from a variable that
#    happens to exist in the notebook.
# 2. **Return the result.** A function that only prints it returns `None`.
# 3. **Do not change the arguments.** `X = X - 1` makes a new array, but `X -= 1` changes the
#    caller's array.
#
# An argument can have a default value, which is used when the caller leaves it out.


# %%
def shifted(X, step=1):
    return X + step


print(shifted(X[0]), shifted(X[0], step=100))

# %% [markdown]
# We seldom need a loop. When we do, `range(n)` counts from 0 to $n - 1$, and a list collects the
# results.

# %%
lengths = []
for i in range(len(X)):
    lengths.append(np.linalg.norm(X[i]))
np.round(lengths, 1)

# %% [markdown]
# ### Drawing a figure
#
# The lessons draw with ready-made functions, but in the exercises you make figures of your own.
# `plt.subplots(1, 2)` gives a figure with one row of two panels, which matplotlib calls *axes*.
# (For a single panel, write `figure, ax = plt.subplots()`.) Each `scatter` adds one group of points,
# given their horizontal and vertical coordinates.

# %%
import matplotlib.pyplot as plt

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3), layout="constrained")
for ax in (left, right):
    ax.scatter(X[y == 1, 0], X[y == 1, 2], marker="*", label="class +1")
    ax.scatter(X[y == -1, 0], X[y == -1, 2], marker="s", label="class −1")
    ax.set(xlabel="first variable", ylabel="third variable")
left.legend()
right.set(title="Equal scales", aspect="equal")
draw.show(figure, "Four points, with unequal and with equal scales.")  # or simply plt.show()

# %% [markdown]
# On the right, `aspect="equal"` gives one unit the same length on both axes. On the left, angles and
# distances are false. Section 3.6 adds a third dimension.

# %% [markdown]
# ## 0.7 MATLAB, R and NumPy side by side
#
# The lab was first written for MATLAB, and its classifier for R. Use this table to read their
# listings. The rows in **bold** cause most mistakes.
#
# | | MATLAB | R | NumPy |
# |:--|:--|:--|:--|
# | Size | `[n,k] = size(X)` | `dim(X)` | `n, k = X.shape` |
# | **First row** | `X(1,:)` | `X[1, ]` | `X[0]` |
# | Last column | `X(:,end)` | `X[, ncol(X)]` | `X[:, -1]` |
# | First two columns | `X(:,1:2)` | `X[, 1:2]` | `X[:, :2]` |
# | Rows of one class | `X(y==1,:)` | `X[y == 1, ]` | `X[y == 1]` |
# | Without the first row | `X(2:end,:)` | `X[-1, ]` | `np.delete(X, 0, axis=0)` |
# | One sample under another | `[X; Y]` | `rbind(X, Y)` | `np.vstack([X, Y])` |
# | **Matrix product** | `A * B` | `A %*% B` | `A @ B` |
# | Product entry by entry | `A .* B` | `A * B` | `A * B` |
# | **Power, entry by entry** | `A .^ 2` | `A ^ 2` | `A ** 2`, never `^` |
# | Natural logarithm | `log(x)` | `log(x)` | `np.log(x)` |
# | Transpose | `A'` | `t(A)` | `A.T` |
# | **Outer product** | `m * m'` (a column `m`) | `outer(m, m)` | `np.outer(m, m)` |
# | Identity matrix | `eye(k)` | `diag(k)` | `np.eye(k)` |
# | Solve $Au = v$ | `A \ v` | `solve(A, v)` | `np.linalg.solve(A, v)` |
# | **Column means** | `mean(X)` | `colMeans(X)` | `X.mean(axis=0)` |
# | Standard deviations | `std(X)` | `apply(X, 2, sd)` | `X.std(axis=0, ddof=1)` |
# | **Covariance matrix** | `cov(X)` | `cov(X)` | `np.cov(X, rowvar=False)` |
# | **Eigenproblem** | `[V,D] = eig(S)` | `eigen(S)` | `values, V = np.linalg.eigh(S)` |
# | **Order of eigenvalues** | usually rising, not promised | falling | rising |
# | Pencil $Bv = \lambda Av$ | `eig(B, A)` | `eigen(solve(A, B))` | `scipy.linalg.eigh(B, A)` |
# | Normal noise | `randn(n,k)` | `matrix(rnorm(n*k), n)` | `rng.standard_normal((n, k))` |
# | Independent copy | `Y = X` | `Y <- X` | `Y = X.copy()` |

# %% [markdown]
# ## Summary
#
# - Run cells from the top. In an exercise: replace `...`, run `lab.check`, ask `lab.hint`.
# - Rows are observations. Indices start at 0, and `axis=0` gives one number for each column.
# - `@` is the matrix product, and `*` is not. A vector is broadcast to every row.
# - Write `np.cov(X, rowvar=False)`. Remember that `eigh` puts the largest eigenvalue last, and the
#   eigenvectors in columns.
#
# ## Notation
#
# | Symbol | In code | Meaning |
# |:--|:--|:--|
# | $X$ | `X` | a sample, as a matrix with a row for each observation |
# | $n$, $k$ | `n, k = X.shape` | the numbers of observations and of variables |
# | $x_i$ | `X[i - 1]` | observation number $i$; in formulas, every vector is a column |
# | $A^{\mathsf T}$ | `A.T` | the transpose |
# | $\lVert v \rVert$ | `np.linalg.norm(v)` | the length of a vector |
#
# **Next:** this lesson has no exercise. Go on to [lesson 1, Principal factors](01_principal_factors.ipynb).
