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
# # Упражнение 3. Моделирование
#
# Работая с реальными данными, вы никогда не знаете правильного ответа, а при моделировании задаёте его сами. Вы напишете процедуру `modl` из лабораторной работы, смоделируете два облака точек с параметрами своего варианта и изобразите их тремя способами. Это третье задание лабораторной работы.
#
# **Перед началом** прочитайте [урок 3](../../notebooks/ru/03_simulation.ipynb). **Время:** около 60 минут.
#
# Замените каждое `...` своим кодом (строк может быть сколько угодно) и запустите проверку в следующей ячейке. Если не получается, выполните вызов `lab.hint(...)`, указанный рядом с проверкой: с каждым разом подсказка становится подробнее.
#
# <!-- exercise: 03_simulation format=2 -->

# %%
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display

import labcore

labcore.set_language("ru")

NAME = ""
VARIANT = 0

lab = labcore.open_exercise("03_simulation", VARIANT, NAME)

# %% [markdown]
# ## Пишем `modl`
#
# Проверки перебирают разные размерности $k$, а не только 3. Пользуйтесь NumPy, SciPy и функцией, которую вы уже написали в этом блокноте: если в этих двух задачах поручить работу `labcore` или scikit-learn, баллов не будет.
#
# <!-- part: write_modl -->

# %% [markdown]
# ### Задача 3.1 · Квадратный корень из S (2 балла)
#
# По ковариационной матрице `S` размера $k \times k$ найдите и верните такую матрицу $R$, что $R^{\mathsf T} R = S$. Таких матриц много, и подойдёт любая.
#
# <!-- task: matrix_root -->


# %%
def matrix_root(S):
    """Возвращает такую матрицу R (k × k), что R.T @ R равно S."""
    # BEGIN SOLUTION: return ...
    values, vectors = np.linalg.eigh(S)
    return vectors @ np.diag(np.sqrt(values)) @ vectors.T
    # END SOLUTION


# %%
lab.check("matrix_root")  # не получается? lab.hint("matrix_root")

# %% [markdown]
# ### Задача 3.2 · Выборка из N(a, S) (2 балла)
#
# Верните $n$ независимых наблюдений из распределения $N(a, S)$, по одному в строке:
#
# $$X = a + Z R ,$$
#
# где $Z$ — матрица размера $n \times k$ из независимых стандартных нормальных величин. Получайте $Z$ от генератора `rng`, чтобы при одном и том же зерне выходила одна и та же выборка. Проверка запрашивает большие выборки и измеряет их характеристики; правильную функцию она отвергает реже чем один раз из миллиона.
#
# <!-- task: modl -->


# %%
def modl(a, S, n, rng=None):
    """Возвращает n наблюдений (n × k) из N(a, S). rng — зерно, генератор или None."""
    rng = np.random.default_rng(rng)
    # BEGIN SOLUTION: return ...
    return a + rng.standard_normal((n, len(a))) @ matrix_root(S)
    # END SOLUTION


# %%
lab.check("modl")  # не получается? lab.hint("modl")

# %% [markdown]
# ## Два облака в трёх ракурсах
#
# <!-- part: two_clouds_three_views -->

# %% [markdown]
# ### Задача 3.3 · Моделирование двух ваших выборок (1 балл)
#
# Смоделируйте две независимые выборки по `n` строк: `X` из распределения $N(a_x, S_x)$ и `Y` из распределения $N(a_y, S_y)$. Передайте в оба вызова генератор `rng`, чтобы при каждом запуске блокнота получались те же выборки. Проверяются и распределения выборок, и их независимость.
#
# <!-- task: samples -->

# %%
a_x, S_x, a_y, S_y, n = lab.data.simulation
lab.show(a_x=a_x, S_x=S_x, a_y=a_y, S_y=S_y, n=n)

# %%
rng = np.random.default_rng(lab.data.number)

# BEGIN SOLUTION: X, Y = ..., ...
X, Y = modl(a_x, S_x, n, rng), modl(a_y, S_y, n, rng)
# END SOLUTION

# %%
lab.check("samples")  # не получается? lab.hint("samples")

# %% [markdown]
# ### Задача 3.4 · Проверка выборки (1 балл)
#
# Получилось ли то, что вы заказывали? Вычислите `mean_error` — наибольший модуль разности между координатами среднего выборки `X` и вектора `a_x`. Затем вычислите `cov_error` — то же для элементов ковариационной матрицы `X` (с делителем $n - 1$ или $n$) и матрицы `S_x`.
#
# <!-- task: verify -->

# %%
# BEGIN SOLUTION: mean_error, cov_error = ..., ...
mean_error = np.abs(X.mean(axis=0) - a_x).max()
cov_error = np.abs(np.cov(X, rowvar=False) - S_x).max()
# END SOLUTION
lab.show(mean_error=mean_error, cov_error=cov_error)

# %%
lab.check("verify")  # не получается? lab.hint("verify")

# %% [markdown]
# ### Задача 3.5 · Три изображения выборок (3 балла)
#
# Постройте один рисунок `figure` с тремя панелями и покажите на них обе выборки:
#
# 1. в виде облаков в трёхмерном пространстве;
# 2. на плоскости двух главных факторов объединённой выборки;
# 3. на плоскости двух дискриминантных факторов.
#
# Дискриминантную плоскость расположите справа от главной или под ней. Выборку `X` изобразите звёздочками, `Y` — квадратами и подпишите все оси; проверка примет любые маркеры и цвета, лишь бы выборки можно было различить. Нужные процедуры вы уже написали, поэтому здесь можно вызывать `labcore.factor1`, а также `labcore.discr0` или `labcore.discr1`.
#
# <!-- task: views -->


# %%
# BEGIN SOLUTION: figure = ...
def draw_plane(ax, u, v, kind):
    ax.scatter(X @ u, X @ v, marker="*", label="X")
    ax.scatter(Y @ u, Y @ v, marker="s", s=14, label="Y")
    ax.set(xlabel="первый фактор", ylabel="второй фактор", title=f"{kind} плоскость")
    ax.set_aspect("equal", adjustable="datalim")


figure = plt.figure(figsize=(12, 4), layout="constrained")
space = figure.add_subplot(1, 3, 1, projection="3d")
space.scatter(*X.T, marker="*", label="X")
space.scatter(*Y.T, marker="s", s=14, label="Y")
space.set(xlabel="$x_1$", ylabel="$x_2$", zlabel="$x_3$", title="Два облака", aspect="equal")
space.set_box_aspect(space.get_box_aspect(), zoom=0.85)  # оставляет место для подписи третьей оси
space.legend()
draw_plane(figure.add_subplot(1, 3, 2), *labcore.factor1(np.vstack([X, Y]))[:2], "Главная")
draw_plane(figure.add_subplot(1, 3, 3), *labcore.discr0(X, Y)[:2], "Дискриминантная")
plt.show()
# END SOLUTION

# %%
lab.check("views")  # не получается? lab.hint("views")

# %% [markdown]
# ## Вращаем облака
#
# Когда выборки `X` и `Y` будут готовы, следующая ячейка покажет их вместе с обеими плоскостями. Поверните изображение мышью и найдите ракурс, в котором зазор между облаками шире всего.
#
# <!-- part: turn_the_clouds -->

# %%
if X is not ... and Y is not ...:
    display(labcore.demos.rotating_clouds(X, Y))

# %% [markdown]
# ## Делаем вывод
#
# <!-- part: conclude -->

# %% [markdown]
# ### Задача 3.6 · Вывод по трём изображениям (2 балла)
#
# Ответьте в трёх–пяти предложениях.
#
# 1. Так ли малы ваши `mean_error` и `cov_error`, как следует ожидать для выборки из `n` строк? Как отличить случайное отклонение от ошибки в `modl`?
# 2. На какой плоскости ваши выборки разделяются лучше и как это связано с формой облаков и положением их центров?
#
# <!-- task: conclusion -->

# %% [markdown]
# **Ответ 3.6.**
# <!-- answer: conclusion placeholder=fdf00983 -->
# Для выборки из 100 строк погрешность среднего составляет около $\sqrt{S_{jj}/n} \approx 0.1$, а погрешность элемента ковариационной матрицы доходит до 0.2, так что отклонения такой величины случайны. Случайное отклонение убывает как $1/\sqrt n$, а ошибка в программе остаётся: можно взять в 100 раз больше строк, и тогда отклонения должны уменьшиться в десять раз.
#
# Расстояние между моими центрами равно 4 и превышает разброс каждого из облаков, поэтому уже первый главный фактор идёт примерно от одного центра к другому и на главной плоскости видны две группы. Но эта плоскость выбрана по общей дисперсии, и облака на ней подходят близко друг к другу. Дискриминантная плоскость наклонена к направлению, в котором облака узки, и весь зазор приходится на её первую ось.

# %% [markdown]
# **Критерии.**
#
# - **1** Отклонения сопоставлены с ориентиром вроде $1/\sqrt n$ или предложено увеличить выборку. <!-- item: yardstick -->
# - **0.5** Плоскости сравниваются по собственному рисунку. <!-- item: own_planes -->
# - **0.5** Различие объяснено тем, что одну плоскость выбирают по дисперсии, а другую — по разделению. <!-- item: difference -->
#
# Во всех вариантах, кроме варианта 0, выборки на главной плоскости перекрываются.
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
# Далее: [урок 4](../../notebooks/ru/04_classification.ipynb).
#
# <!-- given: next_lesson_4_notebooks_04_classification -->
