"""Builders of courses with given data, and of workspaces that follow them."""

import numpy as np
import pandas as pd

from labcore.cli import main

DATA_TABLE = '[data]\nsample = "data/sample_{variant}.csv"\npair = "data/pair_{variant}.csv"\n'


def generate_values(seed, row_count=50, column_count=3):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(column_count, column_count))
    return (rng.normal(size=(row_count, column_count)) @ mixing + 10).round(3)


def write_table(path, values, first_count=None):
    """Write `values` as CSV. With `first_count`, a column "group" splits the rows after it."""
    table = pd.DataFrame(values, columns=[f"v{index}" for index in range(values.shape[1])])
    if first_count is not None:
        table["group"] = np.where(np.arange(len(table)) < first_count, "a", "b")
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)


def write_course(directory, text="", variants=()):
    """Write course.toml. Each of `variants` gets both data files, from `generate_values`."""
    directory.mkdir(parents=True, exist_ok=True)
    for number in variants:
        write_table(directory / f"data/sample_{number}.csv", generate_values(number))
        write_table(directory / f"data/pair_{number}.csv", generate_values(number + 100), 20)
    (directory / "course.toml").write_text(f"{text}\n{DATA_TABLE if variants else ''}")
    return directory / "course.toml"


def run_labcore(*arguments):
    return main(list(map(str, arguments)))


def start_workspace(directory, course_path, variant=7):
    options = ("--name", "Student 01", "--variant", variant, "--no-launch")
    return run_labcore("start", directory, "--course", course_path, *options)
