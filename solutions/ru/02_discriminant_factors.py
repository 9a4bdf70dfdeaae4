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
# # Упражнение 2. Дискриминантные факторы
#
# В вашем варианте две выборки, которые на главной плоскости сливаются в одно облако. Однако есть направление, вдоль которого они расходятся, и вы найдёте его обоими способами из лабораторной работы: `discr0` и `discr1`.
#
# **Перед началом** прочитайте [урок 2](../../notebooks/ru/02_discriminant_factors.ipynb). **Время:** около 90 минут.
#
# Замените каждое `...` своим кодом (строк может быть сколько угодно) и запустите проверку в следующей ячейке. Если не получается, выполните вызов `lab.hint(...)`, указанный рядом с проверкой: с каждым разом подсказка становится подробнее.
#
# <!-- exercise: 02_discriminant_factors format=2 -->

# %%
import matplotlib.pyplot as plt
import numpy as np
import scipy.linalg

import labcore

labcore.set_language("ru")

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("02_discriminant_factors", VARIANT, NAME)

# %% [markdown]
# ## Пишем `discr0` и `discr1`
#
# Матрица `X` имеет размер $n_1 \times k$, матрица `Y` — размер $n_2 \times k$; строки — это наблюдения, всего их $N = n_1 + n_2$. Проверки перебирают разные матрицы, поэтому не полагайтесь на конкретные размеры. Пользуйтесь NumPy, SciPy и функциями, которые вы уже написали в этом блокноте: если в этих четырёх задачах поручить работу `labcore` или scikit-learn, баллов не будет.
#
# <!-- part: write_discr0_and_discr1 -->

# %% [markdown]
# ### Задача 2.1 · Матрицы рассеяния (2 балла)
#
# Верните `W, T` — матрицы внутригруппового и общего рассеяния:
#
# $$W = (n_1 - k)\,\hat\Sigma_1 + (n_2 - k)\,\hat\Sigma_2 , \qquad T = (N - k)\,\hat\Sigma .$$
#
# Здесь $\hat\Sigma_1$ и $\hat\Sigma_2$ — ковариационные матрицы выборок `X` и `Y`, а $\hat\Sigma$ — ковариационная матрица всех $N$ строк вместе. Можно пользоваться `np.cov`. В лабораторной работе встречается и формула без весов: $W = \hat\Sigma_1 + \hat\Sigma_2$. Она тоже засчитывается и здесь, и в следующих задачах — как с указанной матрицей $T$, так и с $T = \hat\Sigma$.
#
# <!-- task: scatter_matrices -->


# %%
def scatter_matrices(X, Y):
    """Возвращает внутригрупповое рассеяние W и общее рассеяние T двух выборок, оба k × k."""

    # BEGIN SOLUTION: return ...
    def scatter(sample):
        n, k = sample.shape
        return (n - k) * np.cov(sample, rowvar=False)

    return scatter(X) + scatter(Y), scatter(np.vstack([X, Y]))
    # END SOLUTION


# %%
lab.check("scatter_matrices")  # не получается? lab.hint("scatter_matrices")

# %% [markdown]
# ### Задача 2.2 · Собственные числа и векторы пучка (2 балла)
#
# Решите задачу $Bv = \lambda A v$ для симметричной матрицы `B` и положительно определённой матрицы `A`. Верните `values, vectors`: собственные числа по убыванию и матрицу, в столбцах которой в том же порядке стоят собственные векторы, приведённые к единичной длине. Тогда на первом столбце отношение $v^{\mathsf T} B v \,/\, v^{\mathsf T} A v$ достигает максимума. Матрица `B` не обязана быть положительно определённой, так что среди собственных чисел могут встретиться отрицательные.
#
# <!-- task: solve_pencil -->


# %%
def solve_pencil(B, A):
    """Возвращает собственные числа Bv = λAv по убыванию и единичные собственные векторы-столбцы."""
    # BEGIN SOLUTION: return ...
    values, vectors = scipy.linalg.eigh(B, A)
    vectors = vectors / np.linalg.norm(vectors, axis=0)
    # По желанию: знак зависит от компьютера; делаем наибольшую по модулю координату положительной.
    vectors = vectors * np.where(vectors.max(axis=0) >= -vectors.min(axis=0), 1, -1)
    return values[::-1], vectors[:, ::-1]
    # END SOLUTION


# %%
lab.check("solve_pencil")  # не получается? lab.hint("solve_pencil")

# %% [markdown]
# ### Задача 2.3 · Дискриминантные факторы по общему рассеянию (2 балла)
#
# Верните `c, d, r`: два старших собственных вектора задачи $Tv = \lambda W v$ (знак и длина могут быть любыми) и их долю информации
#
# $$r = \frac{\lambda_1 + \lambda_2}{\lambda_1 + \dots + \lambda_k} .$$
#
# <!-- task: discr0 -->


# %%
def discr0(X, Y):
    """Возвращает дискриминантные направления c и d по матрицам рассеяния и их долю r."""
    # BEGIN SOLUTION: return ...
    W, T = scatter_matrices(X, Y)
    values, vectors = solve_pencil(T, W)
    return vectors[:, 0], vectors[:, 1], values[:2].sum() / values.sum()
    # END SOLUTION


# %%
lab.check("discr0")  # не получается? lab.hint("discr0")

# %% [markdown]
# ### Задача 2.4 · Дискриминантные факторы по центрам (2 балла)
#
# Другой подход состоит в том, чтобы как можно дальше развести центры. Положите $m = \bar y - \bar x$ и верните `c, d` — два старших собственных вектора задачи
#
# $$(m m^{\mathsf T} + \varepsilon I)\,v = \lambda W v .$$
#
# Возьмите $\varepsilon$ малым по сравнению с $m^{\mathsf T} m$, скажем $10^{-8}$ от этой величины, или найдите точный предел при $\varepsilon \to 0$. Следуйте формуле, а не программе из методички: её ошибки разобраны в разделе 2.8.
#
# <!-- task: discr1 -->


# %%
def discr1(X, Y):
    """Возвращает дискриминантные направления c и d по расстоянию между центрами."""
    # BEGIN SOLUTION: return ...
    W, _ = scatter_matrices(X, Y)
    m = Y.mean(axis=0) - X.mean(axis=0)
    between = np.outer(m, m) + 1e-8 * (m @ m) * np.eye(len(m))
    _, vectors = solve_pencil(between, W)
    return vectors[:, 0], vectors[:, 1]
    # END SOLUTION


# %%
lab.check("discr1")  # не получается? lab.hint("discr1")

# %% [markdown]
# ## Применяем
#
# <!-- part: use_them -->

# %% [markdown]
# ### Задача 2.5 · Факторы двух ваших выборок (1 балл)
#
# Это второе задание лабораторной работы. Найдите `c`, `d` и `r` по матрицам рассеяния для выборок `X` и `Y` своего варианта. Данные берите как есть, без стандартизации.
#
# <!-- task: variant -->

# %%
X, Y = lab.data.pair

# BEGIN SOLUTION: c, d, r = ..., ..., ...
c, d, r = discr0(X, Y)
# END SOLUTION
lab.show(c=c, d=d, r=r)

# %%
lab.check("variant")  # не получается? lab.hint("variant")

# %% [markdown]
# ### Задача 2.6 · Главная и дискриминантная плоскости (1 балл)
#
# Постройте один рисунок `figure` с двумя панелями. Слева покажите `X` и `Y` на главной плоскости объединённой выборки, справа — на плоскости найденных вами `c` и `d`. Выборку `X` изобразите звёздочками, `Y` — квадратами; подпишите оси. Проверка учитывает точки, порядок панелей и подписи, а маркеры и цвета принимает любые, лишь бы выборки можно было различить.
#
# Функцию `factor1` вы уже написали в упражнении 1, поэтому здесь можно вызвать `labcore.factor1`.
#
# <!-- task: planes -->


# %%
# BEGIN SOLUTION: figure = ...
def draw_plane(ax, u, v, kind):
    ax.scatter(X @ u, X @ v, marker="*", label="X")
    ax.scatter(Y @ u, Y @ v, marker="s", s=14, label="Y")
    ax.set(xlabel="первый фактор", ylabel="второй фактор", title=f"{kind} плоскость")
    ax.set_aspect("equal", adjustable="datalim")


figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
draw_plane(left, *labcore.factor1(np.vstack([X, Y]))[:2], "Главная")
draw_plane(right, c, d, "Дискриминантная")
left.legend()
plt.show()
# END SOLUTION

# %%
lab.check("planes")  # не получается? lab.hint("planes")

# %% [markdown]
# ### Задача 2.7 · Веса признаков в данных об ирисах (1 балл)
#
# Два вида ирисов (Андерсон и Фишер; репозиторий UCI, CC BY 4.0) трудно отличить друг от друга. Какие из четырёх признаков лучше всего помогают их различить? Разделите каждый признак на его среднеквадратическое отклонение, вычисленное по обоим видам вместе, и сохраните в `weights` первое направление, которое даст ваша функция `discr0`.
#
# <!-- task: iris -->

# %%
iris = labcore.load_dataset("iris").set_index("species")
versicolor, virginica = iris.loc["versicolor"].to_numpy(), iris.loc["virginica"].to_numpy()
# Столбцы: длина и ширина чашелистика, длина и ширина лепестка.

# BEGIN SOLUTION: weights = ...
scale = np.vstack([versicolor, virginica]).std(axis=0, ddof=1)
weights = discr0(versicolor / scale, virginica / scale)[0]
# END SOLUTION
lab.show(weights=weights)

# %%
lab.check("iris")  # не получается? lab.hint("iris")

# %% [markdown]
# ### Задача 2.8 · Вывод о дискриминантных факторах (2 балла)
#
# Ответьте в четырёх–шести предложениях.
#
# 1. Что видно на дискриминантной плоскости, но скрыто на главной, и почему?
# 2. Следует ли из вашего значения `r`, что остальная часть различия между выборками потеряна? Что добавляет второй фактор?
# 3. Какие признаки разделяют два вида ирисов и зачем перед таким выводом понадобилась стандартизация?
#
# <!-- task: conclusion -->

# %% [markdown]
# **Ответ 2.8.**
# <!-- answer: conclusion placeholder=fdf00983 -->
# На главной плоскости мои выборки перекрываются: наибольшую дисперсию дают направления, вдоль которых вытянуты оба облака, а центры смещены поперёк них. Деление на $W$ даёт преимущество направлениям, в которых облака узки: вдоль $c$ расстояние между центрами равно 2.7, тогда как среднеквадратическое отклонение каждого облака меньше 0.8.
#
# Доля $r = 0.67$ не означает, что 33% различия потеряно. Два центра задают одно направление, и вдоль $d$ они расходятся меньше чем на 0.01; остальные собственные числа близки к 1, то есть разделения не дают, но в знаменатель всё равно входят. Второй фактор лишь разносит точки по плоскости и показывает, что ширина у облаков разная.
#
# У ирисов важнее всего длина (0.69) и ширина (0.63) лепестка, а размеры чашелистика входят с меньшими весами противоположного знака. Без стандартизации коэффициент зависел бы ещё и от того, насколько мал разброс признака.

# %% [markdown]
# **Критерии.**
#
# - **0.5** Различие плоскостей объяснено: одну выбирают по дисперсии, другую — по разделению, отнесённому к внутригрупповому рассеянию. <!-- item: two_planes -->
# - **0.5** Рисунок разборчив, выборки на нём различимы. <!-- item: figure -->
# - **0.5** Сказано, что при любом $r$ всё различие центров приходится на первый фактор. <!-- item: first_factor -->
# - **0.5** Названы размеры лепестка и объяснено, почему для сравнения весов нужен общий масштаб. <!-- item: petals -->
#
# <!-- rubric: conclusion -->

# %% [markdown]
# Не получается? Выполните `lab.hint("conclusion")` в новой ячейке.
#
# <!-- hint: conclusion -->

# %% [markdown]
# ## Если вам выдали файл
#
# За эту часть баллы не начисляются. Положите файл (CSV, текстовый, Excel, ODS или `.mat`) в эту папку и впишите его имя, а также название столбца, в котором указано, к какой из двух выборок относится строка. Такой столбец не нужен, если выборки лежат на двух листах или в двух файлах; два файла задаются так: `["x.csv", "y.csv"]`. Ячейка применит к измерениям вашу функцию `discr0`, а результат попадёт в отчёт. Сдайте файл вместе с блокнотом. Если появится сообщение с просьбой указать параметр, например `sheet="Data"`, допишите его в вызов после `LEAVE_OUT`.
#
# <!-- part: if_you_were_given_a -->

# %%
DATA_FILE = ""  # например, "two_samples.xlsx"
GROUP = "group"
LEAVE_OUT = []  # столбцы, не содержащие измерений, например ["id"]

if DATA_FILE:
    from labcore.workbook import given

    given_X, given_Y = given.read_samples(DATA_FILE, GROUP, LEAVE_OUT)
    given_c, given_d, given_r = discr0(given_X, given_Y)
    lab.show(c=given_c, d=given_d, r=given_r)

# %% [markdown]
# ## Что уже сделано
#
# Прежде чем сдавать этот файл `.ipynb`, сохраните его и выполните в терминале (*Файл ▸ Новый ▸ Терминал*) команду `labcore check`: она запустит блокнот с самого начала, как это сделает программа проверки.
#
# <!-- part: your_progress -->

# %%
lab.progress()

# %% [markdown]
# Далее: [урок 3](../../notebooks/ru/03_simulation.ipynb).
#
# <!-- given: next_lesson_3_notebooks_03_simulation -->
