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
# # Упражнение 4. Классификация
#
# У вас есть 60 наблюдений с известными метками классов, а класс следующего наблюдения придётся определить самим. Вы построите гауссовский классификатор, а затем ответите на вопрос потруднее: как часто он будет ошибаться?
#
# **Перед началом** прочитайте [урок 4](../../notebooks/ru/04_classification.ipynb). **Время:** около 75 минут.
#
# Замените каждое `...` своим кодом (строк может быть сколько угодно) и запустите проверку в следующей ячейке. Если не получается, выполните вызов `lab.hint(...)`, указанный рядом с проверкой: с каждым разом подсказка становится подробнее.
#
# <!-- exercise: 04_classification format=2 -->

# %%
import numpy as np

import labcore

labcore.set_language("ru")

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("04_classification", VARIANT, NAME)

# %% [markdown]
# ## Строим классификатор
#
# Матрица `X` имеет размер $N \times k$, её строки — наблюдения; в массиве `y` лежат $N$ меток, каждая из которых равна $+1$ или $-1$. Проверки перебирают разные матрицы, поэтому не полагайтесь на конкретные размеры. В функциях этого упражнения пользуйтесь NumPy, SciPy и тем, что вы уже написали в этом блокноте: если поручить работу `labcore` или scikit-learn, баллов не будет.
#
# <!-- part: build_the_classifier -->

# %% [markdown]
# ### Задача 4.1 · Оценки параметров (2 балла)
#
# Верните оценки максимального правдоподобия `mu_plus, mu_minus, Sigma, p`: средние двух классов, объединённую ковариационную матрицу и априорную вероятность класса $+1$:
#
# $$\hat\Sigma = \frac1N \sum_{i=1}^{N} (x_i - \hat\mu_{y_i})(x_i - \hat\mu_{y_i})^{\mathsf T} , \qquad \hat p = \frac{N_+}{N} .$$
#
# Здесь $\hat\mu_{y_i}$ — среднее того класса, к которому относится строка $i$. Деление на $N - 2$, принятое в R, тоже засчитывается.
#
# <!-- task: estimate -->


# %%
def estimate(X, y):
    """Возвращает mu_plus (k), mu_minus (k), объединённую матрицу Sigma (k × k) и вероятность p."""
    # BEGIN SOLUTION: return ...
    plus, minus = X[y == 1], X[y == -1]
    mu_plus, mu_minus = plus.mean(axis=0), minus.mean(axis=0)
    deviations = np.vstack([plus - mu_plus, minus - mu_minus])
    return mu_plus, mu_minus, deviations.T @ deviations / len(X), len(plus) / len(X)
    # END SOLUTION


# %%
lab.check("estimate")  # не получается? lab.hint("estimate")

# %% [markdown]
# ### Задача 4.2 · Байесовское правило (2 балла)
#
# Верните вектор `b` и число `c` для правила «отнести к классу $+1$, если $b^{\mathsf T} x + c > 0$». Классы имеют распределения $N(\mu_+, \Sigma)$ и $N(\mu_-, \Sigma)$, априорная вероятность класса $+1$ равна $p$. Формулы выведены в разделе 4.2 урока. Если умножить вектор и число на один и тот же положительный множитель, правило не изменится, так что и такой ответ верен.
#
# <!-- task: rule -->


# %%
def rule(mu_plus, mu_minus, Sigma, p):
    """Возвращает такие b (k) и c, что b @ x + c > 0 там и только там, где класс +1 вероятнее."""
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
lab.check("rule")  # не получается? lab.hint("rule")

# %% [markdown]
# ### Задача 4.3 · Классификатор (1 балл)
#
# Верните массив меток ($+1$ или $-1$), которые правило `b, c` присваивает строкам матрицы `X`.
#
# <!-- task: classify -->


# %%
def classify(X, b, c):
    """Возвращает метку, +1 или -1, для каждой строки X."""
    # BEGIN SOLUTION: return ...
    return np.where(X @ b + c > 0, 1, -1)
    # END SOLUTION


# %%
lab.check("classify")  # не получается? lab.hint("classify")

# %% [markdown]
# ### Задача 4.4 · Правило для вашей выборки (1 балл)
#
# Постройте правило по обучающей выборке `X, y` своего варианта и сохраните его в переменных `b` и `c`.
#
# <!-- task: variant -->

# %%
X, y = lab.data.training

# BEGIN SOLUTION: b, c = ..., ...
b, c = rule(*estimate(X, y))
# END SOLUTION
lab.show(b=b, c=c)

# %%
lab.check("variant")  # не получается? lab.hint("variant")

# %% [markdown]
# ## Оцениваем без поблажек
#
# <!-- part: judge_it_honestly -->

# %% [markdown]
# ### Задача 4.5 · Скользящий контроль (2 балла)
#
# На строках, по которым правило обучено, оно выглядит лучше, чем есть. Поэтому откладывайте строки по одной: обучайте правило на всех остальных и классифицируйте им отложенную. Верните долю строк, классифицированных неверно. Априорную вероятность можно оценивать каждый раз заново, а можно взять по всей выборке.
#
# <!-- task: leave_one_out_error -->


# %%
def leave_one_out_error(X, y):
    """Возвращает долю строк, на которых ошибается правило, обученное на всех остальных."""
    # BEGIN SOLUTION: return ...
    errors = 0
    for i in range(len(X)):
        b, c = rule(*estimate(np.delete(X, i, axis=0), np.delete(y, i)))
        errors += classify(X[i : i + 1], b, c)[0] != y[i]
    return errors / len(X)
    # END SOLUTION


# %%
lab.check("leave_one_out_error")  # не получается? lab.hint("leave_one_out_error")

# %% [markdown]
# ### Задача 4.6 · Три оценки ошибки (1 балл)
#
# Ваши данные смоделированы, поэтому вам доступно то, чего в жизни не бывает: 5000 новых строк из той же генеральной совокупности. Вычислите три доли:
#
# - `training_error` — как часто ваше правило `b, c` ошибается на `X`;
# - `loo_error` — ошибку скользящего контроля на `X`;
# - `fresh_error` — как часто то же правило `b, c` ошибается на `X_fresh`.
#
# Ячейка выводит ещё и байесовскую ошибку — наименьшую, какой вообще можно достичь в этой совокупности.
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
lab.check("errors")  # не получается? lab.hint("errors")

# %% [markdown]
# ### Задача 4.7 · Вывод о классификаторе (2 балла)
#
# Ответьте в трёх–пяти предложениях.
#
# 1. Упорядочьте четыре полученные ошибки и объясните этот порядок. Какие различия могут быть случайными?
# 2. Будь у вас только 60 строк, какую ошибку классификатора вы указали бы в отчёте и насколько были бы в ней уверены?
#
# <!-- task: conclusion -->

# %% [markdown]
# **Ответ 4.7.**
# <!-- answer: conclusion placeholder=fdf00983 -->
# Самая низкая — ошибка на обучающей выборке (3.3%), за ней идут ошибка скользящего контроля (6.7%), байесовская ошибка (9.3%) и ошибка на новых строках (9.4%). На деле ни одно правило не может быть лучше байесовского, значит, ошибка на обучающей выборке занижена: правило настроено на те самые строки, по которым его оценивают. Ошибка на новых строках близка к истинной и чуть выше байесовской, поскольку вместо параметров у меня лишь их оценки.
#
# Имея только 60 строк, следует указать ошибку скользящего контроля: при таком контроле правило ни разу не оценивают по строке, которую оно уже видело. Но это всего 4 промаха из 60, и погрешность составляет около $\sqrt{0.07 \cdot 0.93 / 60} \approx 3$ процентных пунктов, так что отличие от 9.4% вполне может быть случайным.

# %% [markdown]
# **Критерии.**
#
# - **0.5** Объяснено, что ошибка на обучающей выборке занижена, так как правило обучают и оценивают на одних и тех же строках. <!-- item: training_error -->
# - **0.5** Сказано, что из-за замены параметров их оценками ошибка оказывается выше байесовской. <!-- item: estimation_cost -->
# - **0.5** Для отчёта выбрана ошибка скользящего контроля. <!-- item: leave_one_out -->
# - **0.5** Сказано, что при 60 строках её погрешность составляет несколько процентных пунктов. <!-- item: uncertainty -->
#
# <!-- rubric: conclusion -->

# %% [markdown]
# Не получается? Выполните `lab.hint("conclusion")` в новой ячейке.
#
# <!-- hint: conclusion -->

# %% [markdown]
# ## Что уже сделано
#
# Прежде чем сдавать этот файл `.ipynb`, сохраните его и выполните в терминале (*Файл ▸ Новый ▸ Терминал*) команду `labcore check`: она запустит блокнот с самого начала, как это сделает программа проверки.
#
# <!-- part: your_progress -->

# %%
lab.progress()

# %% [markdown]
# Далее: [урок 5](../../notebooks/ru/05_control_questions.ipynb).
#
# <!-- given: next_lesson_5_notebooks_05_control_questions -->
