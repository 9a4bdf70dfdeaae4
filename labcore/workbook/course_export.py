"""A self-contained copy of a course, for a student edition and for a workspace."""

import json
from datetime import datetime

from labcore.workbook.course import Course, load_default_course
from labcore.workbook.course_data import DataSource
from labcore.workbook.course_file import VARIANT_FIELD, Table
from labcore.workbook.locations import COURSE_FILENAME


def _format_value(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    # JSON's strings, numbers and lists are valid TOML, except that TOML escapes DEL too.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _format_toml(tables: dict[str, Table]) -> str:
    """Return `tables` as TOML. The name "" is the top level, and must come first."""
    blocks = []
    for name, table in tables.items():
        lines = [
            f"{_format_key(k)} = {_format_value(v)}" for k, v in table.items() if v is not None
        ]
        if lines:
            blocks.append("\n".join([f"[{name}]", *lines] if name else lines))
    return "\n\n".join(blocks) + "\n"


def _format_key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else _format_value(key)


def _get_data_pattern(course: Course, source: DataSource) -> str:
    # The directory is named after the edition, so that the files of an older release, which
    # unpacking over it leaves in place, do not match.
    field = "" if None in source.files else f"_{VARIANT_FIELD}"
    suffix = next(iter(source.files.values())).path.suffix
    return f"data-{course.edition}/{source.key}{field}{suffix}"


def export_course(course: Course) -> dict[str, bytes]:
    """Return the data files and then `course.toml`, without its comments, by relative path."""
    tables: dict[str, Table] = {
        "": {"language": course.language, "exercises": [e.number for e in course.exercises]},
        "title": dict(course.title),
        "deadline": vars(course.deadline) if course.deadline else {},
        "defence": {"points": course.defence_points or None},
    }
    default_course = load_default_course()
    for exercise in course.exercises:
        defaults = default_course.get_exercise(exercise.name)
        tables[f"points.{exercise.number:02}"] = {
            task.key: task.points
            for task in exercise.tasks
            if task.points != defaults.get_task(task.key).points
        }
    files = {}
    if course.data:
        tables["data"] = {}
        for source in course.data.sources:
            pattern = tables["data"][source.key] = _get_data_pattern(course, source)
            options = tables[f"data.{source.key}_options"] = dict(source.options)
            if "group" in options:
                tables["data"]["group_column"] = options.pop("group")
            for number, file in source.files.items():
                files[pattern.replace(VARIANT_FIELD, str(number))] = file.path.read_bytes()
    return files | {COURSE_FILENAME: _format_toml(tables).encode()}
