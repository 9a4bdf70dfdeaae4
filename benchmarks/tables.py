"""`read_table` beside pandas, which is given each file's right options.

    python benchmarks/tables.py [--rows 200000]

The table has five measurements and a label. The calls alternate, and the best of each counts.
"""

import argparse
import gzip
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from fitting import measure_min_times

import labcore


def generate_files(table):
    """Yield each layout's name, its bytes, the options of pandas, and those of labcore."""
    plain, russian = table.to_csv(index=False), {"sep": ";", "decimal": ","}
    semicolons, lines = table.to_csv(index=False, **russian), plain.splitlines()
    yield "Commas, UTF-8", plain.encode(), {}, {}
    yield (
        "Semicolons, decimal commas, cp1251",
        semicolons.encode("cp1251"),
        {**russian, "encoding": "cp1251"},
        {},
    )
    tabs = table.to_csv(index=False, sep="\t", lineterminator="\r\n")
    yield "Tabs, UTF-16", tabs.encode("utf-16"), {"sep": "\t", "encoding": "utf-16"}, {}
    yield "Spaces", table.to_csv(index=False, sep=" ").encode(), {"sep": r"\s+"}, {}
    yield (
        "R's quoted row names",
        table.rename(lambda i: str(i + 1)).to_csv(quoting=2).encode(),
        {"index_col": 0},
        {},
    )
    coded = table.mask(table == table.iloc[5, 0]).to_csv(index=False, na_rep="lost")
    yield "`missing=`", coded.encode(), {"na_values": ["lost"]}, {"missing": ["lost"]}
    middle = len(lines) // 2
    noted = "\n".join(["Variant 7", *lines[:middle], "", "# checked", *lines[middle:]])
    yield "Title, empty row and comment", noted.encode(), {"skiprows": 1, "comment": "#"}, {}
    grouped = table.to_csv(index=False, sep=";", float_format="{:,.2f}".format)
    yield "Thousands separators", grouped.encode(), {"sep": ";", "thousands": ","}, {}
    quoted = table.to_csv(index=False, float_format="{:,.2f}".format)
    yield "Quoted thousands commas", quoted.encode(), {"thousands": ","}, {}
    quoted = table.to_csv(index=False, decimal=",")
    yield "Quoted decimal commas", quoted.encode(), {"decimal": ","}, {}
    yield "Sorted by label", table.sort_values("Группа").to_csv(index=False).encode(), {}, {}
    yield "gzip", gzip.compress(plain.encode()), {"compression": "gzip"}, {}
    yield "A cell of two lines", plain.replace("брак", '"two\nlines"', 1).encode(), {}, {}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=200_000)
    row_count, rng = parser.parse_args().rows, np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(500, 400, (row_count, 5)).round(4), columns=[*"abcde"])
    table["Группа"] = rng.choice(["годен", "брак"], row_count)
    print("| Layout | labcore, ms | pandas, ms | Ratio |\n|---|--:|--:|--:|")

    def compare_readers(name, read_labcore, read_pandas):
        np.testing.assert_array_equal(read_labcore().iloc[:, :5], read_pandas().iloc[:, :5])
        own, peer = measure_min_times([read_labcore, read_pandas])
        print(f"| {name} | {1000 * own:,.0f} | {1000 * peer:,.0f} | {peer / own:.2f} |", flush=True)

    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data.xlsx")
        for name, content, pandas_options, options in generate_files(table):
            path.write_bytes(content)
            read_pandas = partial(pd.read_csv, path, **pandas_options)
            compare_readers(name, partial(labcore.read_table, path, **options), read_pandas)
        table.to_excel(path, index=False, engine="xlsxwriter")
        read_pandas = partial(pd.read_excel, path, engine="calamine")
        compare_readers("xlsx", partial(labcore.read_table, path), read_pandas)


if __name__ == "__main__":
    main()
