"""Reading and validation of `course.toml`."""

import glob
import json
import math
import re
import tomllib
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from labcore.locale import format_text
from labcore.workbook.course import (
    LANGUAGES,
    TITLE_KEYS,
    Course,
    Deadline,
    load_default_course,
)
from labcore.workbook.course_data import DataFile, DataSource, GivenData
from labcore.workbook.digests import compute_file_digest
from labcore.workbook.locations import COURSE_FILENAME, EDITION_COURSE, WORKSPACE_COURSE
from labcore.workbook.task import Exercise

MAX_FILE_BYTES = 2**20
MAX_POINTS = 1000
VARIANT_FIELD = "{variant}"
DATA_KEYS = ("sample", "pair")
# An example of each reading option, whose type a value must have.
OPTION_EXAMPLES = frozendict(
    leave_out=["id"],
    keep=["rating"],
    dropna=True,
    sheet="Data",
    sep=";",
    decimal=",",
    encoding="cp1251",
    header=2,
    index=False,
    skip=[1],
    missing=["n/a"],
)

type Table = dict[str, Any]


def _create_value_error(key: str, value: object, remedy: str) -> ValueError:
    text = repr(value) if isinstance(value, str) else str(value)
    return ValueError(
        format_text(
            "{key} = {value} is invalid. {remedy}", key=key, value=text[:100], remedy=remedy
        )
    )


def _validate_table(value: object, name: str, known_keys: Collection[str]) -> Table:
    """Return `value` if it is a table with only `known_keys`. `name` is "" at the top level."""
    if not isinstance(value, dict):
        remedy = format_text("Write the line [{name}], with its keys below it.", name=name)
        raise _create_value_error(name, value, remedy)
    for key in value:
        if key not in known_keys:
            raise ValueError(
                format_text(
                    "The key {key} is unknown. Use one of {known_keys}. A key belongs to the "
                    "nearest [table] above it.",
                    key=f"{name}.{key}" if name else key,
                    known_keys=", ".join(known_keys),
                )
            )
    return value


def _validate_number(value: object, key: str, maximum: float) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= maximum:
        return math.fabs(value) if isinstance(value, float) else value  # no negative zero
    remedy = format_text(
        "Write a number from 0 to {maximum}, such as 0.5, without quotes.", maximum=maximum
    )
    raise _create_value_error(key, value, remedy)


def _validate_text(value: object, key: str) -> str:
    if not isinstance(value, str):
        raise _create_value_error(key, value, format_text("Write text in double quotes."))
    return value.strip()


def _select_exercises(course: Course, value: object) -> Course:
    numbers = [exercise.number for exercise in course.exercises]
    remedy = format_text("Write a list of one or more of {numbers}.", numbers=numbers)
    if not (isinstance(value, list) and value):
        raise _create_value_error("exercises", value, remedy)
    try:
        return course.select_exercises(value)
    except ValueError:
        raise _create_value_error("exercises", value, remedy) from None


def _apply_points(course: Course, value: object) -> Course:
    names = {f"{exercise.number:02}": exercise for exercise in course.exercises}
    if isinstance(value, dict) and len({key.zfill(2) for key in value}) == len(value):
        value = {key.zfill(2) if key.isdigit() else key: table for key, table in value.items()}
    tables = _validate_table(value, "points", names)

    def apply_table(number: str, exercise: Exercise) -> Exercise:
        name, keys = f"points.{number}", [task.key for task in exercise.tasks]
        points = _validate_table(tables.get(number, {}), name, keys)
        tasks = (
            replace(t, points=_validate_number(points[t.key], f"{name}.{t.key}", MAX_POINTS))
            if t.key in points
            else t
            for t in exercise.tasks
        )
        return replace(exercise, tasks=tuple(tasks))

    return replace(course, exercises=tuple(apply_table(*item) for item in names.items()))


def _parse_title(value: object) -> frozendict[str, str]:
    if isinstance(value, dict) and type(value.get("year")) is int:
        value = value | {"year": str(value["year"])}
    table = _validate_table(value, "title", TITLE_KEYS)
    return frozendict({key: _validate_text(text, f"title.{key}") for key, text in table.items()})


def _parse_deadline(value: object) -> Deadline | None:
    table = _validate_table(value, "deadline", ("due", "penalty_per_day", "max_penalty"))
    due = table.get("due")
    if due is not None and not (isinstance(due, datetime) and due.tzinfo):
        remedy = format_text(
            "Write the date, the time and the UTC offset, without quotes, such as "
            "2027-03-01T18:00:00+03:00."
        )
        raise _create_value_error("deadline.due", due, remedy)
    penalties = {
        key: _validate_number(number, f"deadline.{key}", 1)
        for key, number in table.items()
        if key != "due"
    }
    return Deadline(due, **penalties) if table else None


def _find_data_files(key: str, pattern: str, directory: Path) -> DataSource:
    """Return the files that match `pattern`, in which the variant number may have leading zeros."""
    parts = Path(pattern.replace("\\", "/")).as_posix().split(VARIANT_FIELD)
    expression = re.escape(parts[0])
    for index, part in enumerate(parts[1:]):
        expression += (r"\1" if index else "([0-9]{1,15})") + re.escape(part)
    paths: dict[int | None, Path] = {}
    # Path.glob rejects an absolute pattern.
    names = glob.glob("*".join(map(glob.escape, parts)), root_dir=directory)  # noqa: PTH207
    for name in sorted(names):
        match = re.fullmatch(expression, Path(name).as_posix())
        if not (match and (path := directory / name).is_file()):
            continue
        number = int(match[1]) if len(parts) > 1 else None
        if paths.setdefault(number, path) != path:
            remedy = format_text(
                "Both {first} and {second} are for variant {number}. Remove one.",
                first=paths[number],
                second=path,
                number=number,
            )
            raise _create_value_error(f"data.{key}", pattern, remedy)
    if not paths:
        remedy = format_text(
            "No file in {directory} matches it. Write a path relative to that directory, with "
            "{field} for the variant number.",
            directory=directory,
            field=VARIANT_FIELD,
        )
        raise _create_value_error(f"data.{key}", pattern, remedy)
    files = {
        number: DataFile(paths[number], compute_file_digest(paths[number]))
        for number in sorted(paths, key=lambda number: number or 0)
    }
    return DataSource(key, pattern, frozendict(files))


def _parse_options(value: object, name: str) -> Table:
    table = _validate_table(value, name, OPTION_EXAMPLES)
    for key, option in table.items():
        example = OPTION_EXAMPLES[key]
        is_valid = type(option) is type(example) or (key == "header" and option is False)
        if is_valid and isinstance(example, list):
            is_valid = all(type(item) is type(example[0]) for item in option)
        if not is_valid:
            remedy = format_text("Write a value like {example}.", example=json.dumps(example))
            raise _create_value_error(f"{name}.{key}", option, remedy)
    return {key: tuple(item) if isinstance(item, list) else item for key, item in table.items()}


def _parse_source(table: Table, key: str, directory: Path) -> DataSource:
    options = _parse_options(table.get(f"{key}_options", {}), f"data.{key}_options")
    group = _validate_text(table.get("group_column", "group"), "data.group_column")
    source = _find_data_files(key, _validate_text(table[key], f"data.{key}"), directory)
    return replace(
        source, options=frozendict(options | ({"group": group} if key == "pair" else {}))
    )


def _parse_data(value: object, directory: Path) -> GivenData | None:
    table = _validate_table(
        value, "data", (*DATA_KEYS, "group_column", "sample_options", "pair_options")
    )
    sources = tuple(_parse_source(table, key, directory) for key in DATA_KEYS if key in table)
    data = GivenData(sources)
    for source in sources:
        if missing := [n for n in data.variant_numbers if not source.find_file(n)]:
            remedy = format_text(
                "The other key of [data] has files for the variants {numbers}, and this one has "
                "none. Add the missing files.",
                numbers=", ".join(map(str, missing)),
            )
            raise _create_value_error(f"data.{source.key}", source.pattern, remedy)
    return data if sources else None


def _parse_course(settings: Table, path: Path) -> Course:
    keys = ("language", "exercises", "title", "points", "deadline", "data", "defence")
    _validate_table(settings, "", keys)
    course = _apply_points(load_default_course(), settings.get("points", {}))
    if "exercises" in settings:
        course = replace(_select_exercises(course, settings["exercises"]), lists_exercises=True)
    if (language := settings.get("language", course.language)) not in LANGUAGES:
        remedy = format_text("Write one of {languages}.", languages=list(LANGUAGES))
        raise _create_value_error("language", language, remedy)
    defence = _validate_table(settings.get("defence", {}), "defence", ("points",))
    return replace(
        course,
        language=language,
        title=_parse_title(settings.get("title", {})),
        deadline=_parse_deadline(settings.get("deadline", {})),
        data=_parse_data(settings.get("data", {}), path.parent),
        defence_points=_validate_number(defence.get("points", 0), "defence.points", MAX_POINTS),
        path=path,
    )


def _read_settings(path: Path) -> Table:
    if not path.is_file():
        raise ValueError(format_text("There is no such file. Name the course's .toml file."))
    if path.stat().st_size > MAX_FILE_BYTES:
        message = format_text("The file exceeds {limit} bytes.", limit=MAX_FILE_BYTES)
        raise ValueError(message)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(format_text("The file is not UTF-8. Save it in that encoding.")) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(
            format_text(
                "The file is not valid TOML: {error}. Put text in straight double quotes, and "
                "write / in paths and a point in fractions.",
                error=error,
            )
        ) from None


def load_course(path: Path | str) -> Course:
    """Return the course that the TOML file at `path`, or `course.toml` in it, describes.

    Raises:
        ValueError: A key is unknown, a value is invalid, or a data file is missing.
    """
    path = Path(path) / COURSE_FILENAME if Path(path).is_dir() else Path(path)
    try:
        return _parse_course(_read_settings(path), path.absolute())
    except ValueError as error:
        raise ValueError(format_text("{path}: {error}", path=path, error=error)) from None


def find_course(path: Path | None = None) -> Course:
    """Return the course of the workspace that contains `path`.

    Without such a course, return that of the student edition, or else the default course.
    """
    directories = (path.absolute(), *path.resolve().parents) if path else ()
    candidates = [*(directory / WORKSPACE_COURSE for directory in directories), EDITION_COURSE]
    try:
        return next((load_course(c) for c in candidates if c.is_file()), load_default_course())
    except ValueError as error:
        raise ValueError(
            format_text(
                "{error} This copy of the course is outdated or damaged. Unpack the latest release "
                "and run `python run.py start`, or run `labcore start --course FILE`.",
                error=error,
            )
        ) from None
