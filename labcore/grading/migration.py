"""The upgrade of a format-1 results directory, whose marks are in `marks.json`."""

import json
from pathlib import Path

from labcore.grading.mark_store import MarkStore, build_corruption_error
from labcore.grading.marks import MarkKey
from labcore.grading.runs import NO_VERSION, get_points_by_task_id
from labcore.grading.sheet_import import NO_REVISION, SheetRow, normalize_cell
from labcore.workbook.course import load_default_course


def upgrade_format_1(store: MarkStore, state_directory: Path) -> None:
    """Move the marks of `marks.json`, if there is one, into `store`, and the file into `backups/`.

    A format-1 sheet names no revisions. The marks are therefore recorded as its live values, and
    the next import applies whatever has been typed or cleared in it since.

    Raises:
        ValueError: `marks.json` is corrupt. Nothing is changed.
    """
    path = state_directory / "marks.json"
    if not path.exists():
        return
    try:
        rows = [
            SheetRow(
                MarkKey(entry["owner"], entry["task"]),
                entry["version"],
                NO_REVISION,
                entry["student"],
                # An empty recheck cell confirms the mark for the version that its row shows.
                {"mark": entry["typed"], "comment": entry["comment"], "recheck": "set"},
            )
            for entry in json.loads(path.read_bytes())["marks"]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise build_corruption_error(path, error) from None
    default_points = get_points_by_task_id(load_default_course())
    with store.begin_transaction():
        for row in rows:
            if store.read_history(row.key):  # an upgrade was killed after its commit
                continue
            versions = [(row.key.task_id, row.version)] if row.version != NO_VERSION else []
            store.register_student(row.key.student_id, row.student_name, versions)
            text, comment = row.cells["mark"], row.cells["comment"]
            out_of = default_points.get(row.key.task_id)
            store.update_mark(
                row.key, "format_1", text=text, comment=comment, version=row.version, out_of=out_of
            )
            for column, value in row.cells.items():
                store.record_sheet_edit(row.get_cell_id(column), normalize_cell(column, value))
    (state_directory / "backups").mkdir(exist_ok=True)
    path.replace(state_directory / "backups" / path.name)
