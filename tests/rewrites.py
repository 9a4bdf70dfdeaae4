"""Edits of a notebook's code cells that must change no mark. Each takes the cells and an `rng`."""

import ast
import re

# Variables of the solutions that no check reads, and that are no keyword's or attribute's name.
_PRIVATE_NAMES = (
    r"(?<![.\w\"])(Xc|values|vectors|wine|between|plus|minus|deviations|scores|space)\b"
)
_UNNEEDED_LINES = (
    "import absent_package",
    "from absent_package.drive import mount\nmount('/content/drive')",
    "import itertools, statistics",
    "print(undefined_name)",
    "%load_ext absent_extension",
)


def rename_variables(cells, rng):
    suffix = rng.integers(100)
    return [re.sub(_PRIVATE_NAMES, rf"\1_{suffix}", cell) for cell in cells]


def add_comments(cells, rng):
    name = f'NAME = "Student {rng.integers(100)}"'
    return [f"# note {rng.integers(100)}\n{cell}".replace('NAME = ""', name) for cell in cells]


def add_unneeded_lines(cells, rng):
    """Put lines that may fail at the top of cells, except the setup and `lab.progress()`."""
    start = next(index for index, cell in enumerate(cells) if "open_exercise" in cell) + 1
    return [
        f"{rng.choice(_UNNEEDED_LINES)}\n{cell}"
        if index >= start and "lab.progress" not in cell and rng.random() < 0.2
        else cell
        for index, cell in enumerate(cells)
    ]


def add_debugging_output(cells, rng):
    line = rng.choice(["lab.show(step=1)", "print(locals())", "display(lab.data.k)"])
    return [re.sub(r"(?m)^(    )(return )", rf"\1{line}\n\1\2", cell) for cell in cells]


def split_cells(cells, rng):
    """Split half of the cells, each before one of its top-level statements."""
    result = []
    for cell in cells:
        lines = cell.splitlines()
        nodes = ast.parse(re.sub(r"(?m)^%", "#", cell)).body
        index = nodes[rng.integers(len(nodes))].lineno - 1 if nodes and rng.random() < 0.5 else 0
        result += filter(None, ["\n".join(lines[:index]), "\n".join(lines[index:])])
    return result


def merge_cells(cells, rng):
    result = list(cells[:1])
    for cell in cells[1:]:
        if rng.random() < 0.4:
            cell = f"{result.pop()}\n{cell}"
        result.append(cell)
    return result


def reuse_names(cells, rng):
    """Rebind every function, most results and some builtins before the final `lab.progress()`."""
    names = [*re.findall(r"(?m)^def (\w+)", "\n".join(cells)), "c", "figure", "X", "len", "range"]
    reuse = f"{' = '.join(rng.permutation(names)[:-2])} = 3"
    return [cell.replace("lab.progress()", f"{reuse}\nlab.progress()") for cell in cells]


def delete_checks(cells, rng):
    cells = (
        re.sub(r"(?m)^lab\.check.*", "", cell) if rng.random() < 0.5 else cell for cell in cells
    )
    return [cell for cell in cells if cell.strip()]


REWRITES = (
    rename_variables,
    add_debugging_output,
    reuse_names,
    delete_checks,
    split_cells,
    merge_cells,
    add_unneeded_lines,
    add_comments,
)


def rewrite_cells(cells, rng, rewrites=REWRITES):
    """Return `cells` after a random selection of `rewrites`, in their order."""
    for rewrite in rewrites:
        if rng.random() < 0.7:
            cells = rewrite(cells, rng)
    return cells
