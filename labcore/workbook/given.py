"""Reading of an instructor's data file into the arrays that a student's functions take."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from labcore.data.errors import hide_traceback
from labcore.data.tables import list_data_sheets, read_table
from labcore.locale import format_plural, format_text
from labcore.stats.inputs import as_sample
from labcore.stats.messages import format_quoted_list

# JupyterLab uploads into the directory that its file browser shows, not the notebook's.
UPLOAD_DIRECTORIES = (".", "../exercises", "../notebooks", "..")
GROUP_NAME = re.compile(
    r"(group|grp|class|label|species|category|cluster|sample|type|target|variety|cultivar"
    r"|группа|класс|метка|вид|сорт|категория|кластер|выборка|тип)([ _.]?(id|no|code|№))?",
    re.IGNORECASE,
)
MAX_UNSORTED_GROUPS = 3  # more values in no order are a count or a rating
MAX_SORTED_GROUPS = 10
MIN_ROWS_PER_GROUP = 3

type FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class _Source:
    """A table that is indexed by its file's row numbers. Only a spreadsheet has column letters."""

    name: str
    table: pd.DataFrame
    column_letters: dict[str, str]


def _find_file(path: FilePath) -> Path:
    candidates = (Path(directory, path) for directory in UPLOAD_DIRECTORIES)
    return next(filter(Path.exists, candidates), Path(path))


def _read_source(path: FilePath, options: dict[str, Any]) -> _Source:
    table = read_table(_find_file(path), locate=True, **options)
    locations, table.attrs = table.attrs, {}
    table.index = pd.Index(locations.get("row_numbers", range(1, len(table) + 1)))
    name = Path(path).name
    if options.get("sheet") is not None:
        name = format_text("{file}, sheet {sheet!r}", file=name, sheet=options["sheet"])
    return _Source(name, table, locations.get("column_letters", {}))


def _match_columns(columns: Iterable[str], name: str) -> list[str]:
    """Return the column `name`, or else its case-insensitive matches."""
    matches = [each for each in columns if each.casefold() == str(name).strip().casefold()]
    return [name] if name in matches else matches


def _find_columns(sources: list[_Source], names: Sequence[str], setting: str) -> list[str]:
    """Return the columns of `sources` that `names`, the value of `setting`, refer to."""
    columns = dict.fromkeys(column for source in sources for column in source.table.columns)
    found = []
    for name in [names] if isinstance(names, str) else names:
        if len(matches := _match_columns(columns, name)) != 1:
            raise ValueError(
                format_text(
                    "{setting} names the column {name!r}, but the file has {columns}. "
                    "Type one of those; a column that only numbers the rows is left out already.",
                    setting=setting,
                    name=name,
                    columns=format_quoted_list(list(columns)),
                )
            )
        found += matches
    return found


def _is_group_code(column: pd.Series) -> bool:
    """Return whether the numeric `column` has a few repeated integers, as group labels do."""
    values = column.to_numpy(float)
    distinct_count = len(np.unique(values))
    if (values != np.round(values)).any() or not values.size:
        return False
    if GROUP_NAME.fullmatch(str(column.name)):
        return 2 * distinct_count <= len(values)
    is_sorted = np.count_nonzero(np.diff(values)) == distinct_count - 1
    max_count = MAX_SORTED_GROUPS if is_sorted else MAX_UNSORTED_GROUPS
    return 2 <= distinct_count <= min(max_count, len(values) // MIN_ROWS_PER_GROUP)


def _select_complete_rows(source: _Source, columns: list[str], dropna: bool) -> pd.DataFrame:
    """Return `columns` of `source`. A missing value raises, unless `dropna` omits its row."""
    table = source.table[columns]
    is_missing = table.isna() | table.isin([np.inf, -np.inf])
    is_incomplete = is_missing.any(axis=1)
    if dropna or not is_incomplete.any():
        return table[~is_incomplete]
    row = is_incomplete.idxmax()
    column = is_missing.loc[row].idxmax()
    parameters = {"file": source.name, "row": row, "column": column}
    if column in source.column_letters:
        cause = format_text(
            "{file}: cell {letter}{row} (row {row}, column {column!r}) has no value.",
            letter=source.column_letters[column],
            **parameters,
        )
    else:
        cause = format_text("{file}: row {row} has no value in column {column!r}.", **parameters)
    remedy = format_plural(
        "Fill it in, or add dropna=True after LEAVE_OUT in the call to omit {count} row.",
        "Fill it in, or add dropna=True after LEAVE_OUT in the call to omit all {count} "
        "incomplete rows.",
        int(is_incomplete.sum()),
    )
    raise ValueError(f"{cause} {remedy}")


def _list_numeric_columns(source: _Source, omitted: list[str]) -> list[str]:
    return [name for name in source.table.select_dtypes("number") if name not in omitted]


def _extract_measurements(
    sources: list[_Source],
    group: list[str],
    leave_out: Sequence[str],
    keep: Sequence[str],
    dropna: bool,
    verbose: bool,
) -> tuple[np.ndarray, list[pd.DataFrame]]:
    """Return the stacked measurements, and the rows used of each source with its `group` column."""
    omitted = _find_columns(sources, leave_out, "LEAVE_OUT") + group
    columns, *other_columns = (_list_numeric_columns(source, omitted) for source in sources)
    if other_columns and set(other_columns[0]) != set(columns):
        raise ValueError(
            format_text(
                "{first} has the variables {first_columns}, but {second} has {second_columns}. "
                "Give them the same names, or put the extra ones in LEAVE_OUT.",
                first=sources[0].name,
                first_columns=format_quoted_list(columns),
                second=sources[1].name,
                second_columns=format_quoted_list(other_columns[0]),
            )
        )
    tables = [_select_complete_rows(source, columns + group, dropna) for source in sources]
    numeric = pd.concat(tables)[columns]
    kept = _find_columns(sources, keep, "keep")
    for name in columns:
        if name not in kept and _is_group_code(numeric[name]):
            raise ValueError(
                format_text(
                    "Column {name!r} looks like a group code: its values are {values}. Put it in "
                    "LEAVE_OUT or, if it is a measurement, add keep={names} after LEAVE_OUT in "
                    "the call.",
                    name=name,
                    values=format_quoted_list(sorted(set(map(int, numeric[name])))),
                    names=[*kept, name],
                )
            )
    values = as_sample(numeric, "table").values.copy()
    if verbose:
        _print_summary(sources, numeric, omitted)
    return values, tables


def _print_summary(sources: list[_Source], numeric: pd.DataFrame, omitted: list[str]) -> None:
    """Print what was read, since an array keeps no names."""
    if skipped := [name for name in sources[0].table if name not in (*numeric, *omitted)]:
        columns = format_quoted_list(skipped)
        print(format_text("Left out, as they hold no measurements: {columns}", columns=columns))
    if count := sum(len(source.table) for source in sources) - len(numeric):
        print(
            format_plural(
                "Left out {count} incomplete row", "Left out {count} incomplete rows", count
            )
        )
    print(
        format_plural(
            "{count} row of the variables {columns}",
            "{count} rows of the variables {columns}",
            len(numeric),
            columns=", ".join(map(repr, numeric.columns)),
        )
    )


@hide_traceback()
def read_sample(
    path: FilePath,
    leave_out: Sequence[str] = (),
    *,
    keep: Sequence[str] = (),
    dropna: bool = False,
    verbose: bool = True,
    **options: Any,
) -> np.ndarray:
    """Read one sample from a file.

    Args:
        path: The table's file, beside the notebook or in another directory of the workspace.
        leave_out: The names of the columns to drop.
        keep: The names of measurements that look like group codes.
        dropna: Whether to omit the rows that have a missing value.
        verbose: Whether to print what was read.
        **options: The options of `read_table`.

    Returns:
        The numeric columns, of shape (n, k).

    Raises:
        ValueError: The file is unreadable, a value is missing, or a column may be a group code.
    """
    sources = [_read_source(path, options)]
    return _extract_measurements(sources, [], leave_out, keep, dropna, verbose)[0]


def _read_sources(
    path: FilePath | Sequence[FilePath], group: str, options: dict[str, Any]
) -> list[_Source]:
    """Return one table that has both samples, or one table for each sample."""
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    sheet = options.get("sheet")
    sheets = list(sheet) if isinstance(sheet, list | tuple) else [sheet]
    if not (1 <= len(paths) <= 2 and 1 <= len(sheets) <= 2):
        raise ValueError(
            format_text("DATA_FILE and sheet= each take one name, or a list of two: X's and Y's.")
        )
    if len(paths) == 1 and sheet is None:
        names = list_data_sheets(_find_file(paths[0]))
        if len(names) == 2:
            sources = [_read_source(paths[0], options | {"sheet": name}) for name in names]
            # A sheet with two groups of its own is not one sample: `read_table` asks which to use.
            if not any(
                source.table[column].nunique() > 1
                for source in sources
                for column in _match_columns(source.table.columns, group)
            ):
                return sources
        elif len(names) > 2:
            raise ValueError(
                format_text(
                    "{file} has the sheets {names}. After LEAVE_OUT in the call, add "
                    "sheet={first!r} for one that has both samples, or sheet={pair} for one each.",
                    file=Path(paths[0]).name,
                    names=format_quoted_list(names),
                    first=names[0],
                    pair=names[:2],
                )
            )
    return [
        _read_source(paths[index % len(paths)], options | {"sheet": sheets[index % len(sheets)]})
        for index in range(max(len(paths), len(sheets)))
    ]


@hide_traceback()
def read_samples(
    path: FilePath | Sequence[FilePath],
    group: str = "group",
    leave_out: Sequence[str] = (),
    *,
    keep: Sequence[str] = (),
    dropna: bool = False,
    verbose: bool = True,
    **options: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """Read two samples from one table with a group column, from two sheets or from two files.

    Args:
        path: The file, or a list of two files.
        group: The name of the column that labels each row's sample. Two tables need none.
        leave_out: The names of the columns to drop.
        keep: The names of measurements that look like group codes.
        dropna: Whether to omit the rows that have a missing value.
        verbose: Whether to print what was read.
        **options: The options of `read_table`. `sheet` may be a list of two.

    Returns:
        X (n₁, k), the first table or the rows with the first row's label, and Y (n₂, k), the rest.

    Raises:
        ValueError: As in `read_sample`, or there are not exactly two samples of the same variables.
    """
    sources = _read_sources(path, group, options)
    if len(sources) == 2:
        labels = [name for each in sources for name in _match_columns(each.table.columns, group)]
        omitted = [*_find_columns(sources, leave_out, "LEAVE_OUT"), *labels]
        values, tables = _extract_measurements(sources, [], omitted, keep, dropna, verbose)
        groups = [source.name for source in sources]
        is_in_x = np.arange(len(values)) < len(tables[0])
    else:
        [column] = _find_columns(sources, [group], "GROUP")
        values, [table] = _extract_measurements(sources, [column], leave_out, keep, dropna, verbose)
        groups = table[column].unique().tolist()
        if len(groups) != 2:
            raise ValueError(
                format_text(
                    "Column {group!r} must have two distinct values, but its values are {values}. "
                    "Name another column, or keep the rows of just two groups in the file.",
                    group=group,
                    values=format_quoted_list(groups),
                )
            )
        is_in_x = (table[column] == groups[0]).to_numpy()
    if verbose:
        print(
            format_plural(
                "X has the {count} row of {first!r}, and Y those of {second!r}",
                "X has the {count} rows of {first!r}, and Y those of {second!r}",
                int(is_in_x.sum()),
                first=groups[0],
                second=groups[1],
            )
        )
    return values[is_in_x], values[~is_in_x]
