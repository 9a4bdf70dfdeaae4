"""Import of the instructor's edits from `marking.xlsx` into the mark store.

Each row's `id` cell names the revision of the mark that it was exported with. Only a cell that
differs from that baseline is an edit, and an edit is applied once. Rows are found by `id` and
columns by heading, so the sheet may be sorted and rearranged.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

lazy from python_calamine import CalamineWorkbook

from labcore.grading.mark_store import MarkStore
from labcore.grading.marks import SIGNATURE_ID, Mark, MarkKey, parse_points
from labcore.grading.runs import NO_VERSION, get_task_id
from labcore.locale import Message, format_text

SHEET_FILE = "marking.xlsx"
SHEET_TITLES = ("Figures", "Answers", "Automatic")
REQUIRED_COLUMNS = frozenset({"student", "id", "mark", "comment"})
EDITABLE_COLUMNS: tuple[str, ...] = ("mark", "comment", "recheck")
MAX_CELL_LENGTH = 32_767  # in UTF-16 units; longer text is exported truncated
NO_REVISION = "unknown"  # of a row whose id names none, so its baseline is empty


@dataclass(frozen=True)
class SheetRow:
    """One row of the sheet.

    Attributes:
        key: The mark that it edits.
        version: The version of the work that it shows.
        revision: The revision of the mark that it was exported with.
        student_name: The `student` cell.
        cells: The cells `mark`, `comment` and, unless that column was deleted, `recheck`.
        exported_points: The valid mark that it was exported with, or "".
        max_points: The task's points when it was exported.
        signature: The student's `Signature.digest` when it was exported, or "".
    """

    key: MarkKey
    version: str
    revision: str
    student_name: str
    cells: dict[str, str]
    exported_points: str = ""
    max_points: float | None = None
    signature: str = ""

    def get_cell_id(self, column: str) -> str:
        """Return an id that the cell has in every copy of this export."""
        # A repriced rubric item changes the exported points, but not the revision.
        return "/".join(filter(None, [*self.key, self.revision, self.exported_points, column]))


@dataclass(frozen=True)
class _Edit:
    """A cell's normalised `value`, and the one it replaces. A reversion restores the baseline."""

    row: SheetRow
    value: str
    previous: str
    is_reversion: bool


def format_row_id(
    key: MarkKey,
    version: str,
    revision: str,
    points: float | None,
    max_points: float,
    signature: str,
) -> str:
    """Return a row's `id` cell. `points` is the number in its `mark` cell, if any."""
    numbers = "" if points is None else f"{points:.15g}", f"{max_points:.15g}"
    return "/".join([key.task_id, key.student_id, version, revision, *numbers, signature])


def get_row_key(row_id: str) -> tuple[str, ...]:
    """Return the part of an `id` cell that is equal in every export, or () if it is no id."""
    fields = row_id.strip().split("/")
    return tuple(fields[:3]) if len(fields) in (4, 8) else ()


def truncate_cell(text: str) -> str:
    """Return as much of `text` as a cell holds."""
    return text.encode("utf-16-le")[: 2 * MAX_CELL_LENGTH].decode("utf-16-le", "ignore")


def normalize_cell(column: str, text: str) -> str:
    """Return `text` in a form that a spreadsheet program's load and save leave unchanged."""
    if column == "recheck":
        return "set" if text else ""
    if column == "mark" and (points := parse_points(text)) is not None:
        return f"{points:.15g}"
    return "\n".join(truncate_cell(text).strip().splitlines())


def _parse_rows(title: str, table: list[list]) -> Iterator[SheetRow]:
    texts = ([f"{c:.15g}" if isinstance(c, float) else str(c).strip() for c in r] for r in table)
    numbered_rows = enumerate(texts, start=1)
    for _, row in numbered_rows:
        headings = [cell.casefold() for cell in row]
        if set(headings) >= REQUIRED_COLUMNS:
            break
    else:
        if title in SHEET_TITLES:
            raise ValueError(
                format_text(
                    "The sheet {title} lacks one of the headings student, mark, comment and id.",
                    title=title,
                )
            )
        return  # the instructor's own sheet
    for row_number, row in numbered_rows:
        # Reversed, so that the leftmost of two equal headings takes precedence.
        cells = dict(zip(reversed(headings), reversed(row), strict=True))
        if get_row_key(cells["id"]):
            fields = cells["id"].split("/")
            if len(fields) == 4:  # format 1
                fields += [NO_REVISION, "", cells.get("max", ""), ""]
            exercise_name, task_key, student_id, version, revision, points, max_points = fields[:7]
            key = MarkKey(student_id, get_task_id(exercise_name, task_key))
            editable = {c: cells[c] for c in EDITABLE_COLUMNS if c in cells}
            yield SheetRow(
                key,
                version,
                revision,
                cells["student"],
                editable,
                points,
                parse_points(max_points),
                fields[7],
            )
        elif cells["student"] and (cells["mark"] or cells["comment"]):
            raise ValueError(
                format_text(
                    "Row {row_number} of the sheet {title} has a mark or a comment, but no id.",
                    row_number=row_number,
                    title=title,
                )
            )


def read_sheet(path: Path) -> list[SheetRow]:
    """Return the rows of all the sheets in the workbook at `path`.

    Raises:
        ValueError: The file is corrupt, or has lost a heading or a marked row's id.
    """
    rows: list[SheetRow] = []
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            for title in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
                rows += _parse_rows(title, sheet.to_python(skip_empty_area=False))
    except Exception as error:  # calamine has an exception type for each kind of corruption
        raise ValueError(
            format_text(
                "{path} cannot be read, and is left as it is. Repair it, or move it away to get a "
                "new one with the stored marks. Cause: {error}",
                path=path,
                error=error,
            )
        ) from None
    return rows


def _read_baseline(store: MarkStore, row: SheetRow) -> dict[str, str]:
    """Return the normalised cells that `row` was exported with, or empty ones if unknown."""
    history = store.read_history(row.key) if row.revision != Mark().revision else []
    mark = next((c.mark for c in history if c.mark.revision == row.revision), Mark())
    recheck = "set" if mark.needs_recheck(row.version) else ""
    text = (row.exported_points or mark.text) if mark.is_marked else ""
    cells = {"mark": text, "comment": mark.comment, "recheck": recheck}
    return {column: normalize_cell(column, text) for column, text in cells.items()}


def _find_edits(store: MarkStore, rows: list[SheetRow]) -> dict[tuple[MarkKey, str], _Edit]:
    """Return the edits that have not been imported yet, by mark and column."""
    imported_values, live_values = store.read_sheet_edits()
    edits: dict[tuple[MarkKey, str], _Edit] = {}
    unchanged_cell_ids = set()
    for row in rows:
        for column, baseline in _read_baseline(store, row).items():
            if column not in row.cells:
                continue
            cell_id, value = row.get_cell_id(column), normalize_cell(column, row.cells[column])
            # A sheet that could not be replaced after an import is still being edited, so there
            # a return to the exported value, or to an earlier one, is an edit too.
            previous = live_values.get(cell_id, baseline)
            if value == previous:
                if value != baseline:
                    unchanged_cell_ids.add(cell_id)
            elif cell_id in live_values or (cell_id, value) not in imported_values:
                edit = _Edit(row, value, previous, is_reversion=value == baseline)
                other = edits.setdefault((row.key, column), edit)  # of a duplicated row
                if other.is_reversion:
                    edits[row.key, column] = edit
                elif other.value != value and not edit.is_reversion:
                    raise ValueError(
                        format_text(
                            "The marking sheet has two different marks or comments for {student}, "
                            "{task}. Delete one of the rows and run again.",
                            student=row.student_name,
                            task=row.key.task_id,
                        )
                    )
    return {
        (key, column): edit
        for (key, column), edit in edits.items()
        if not (edit.is_reversion and edit.row.get_cell_id(column) in unchanged_cell_ids)
    }


def _register_students(store: MarkStore, rows: list[SheetRow]) -> None:
    """Add the students whom only the sheet knows, as after the loss of the store."""
    students = store.read_students(with_work=False)
    known_ids = {student_id for student_id, record in students.items() if record.identity.name}
    versions: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for row in rows:
        if row.key.student_id not in known_ids:
            pairs = [(row.key.task_id, row.version), (SIGNATURE_ID, row.signature or NO_VERSION)]
            versions[row.key.student_id, row.student_name] += pairs
    for (student_id, name), pairs in versions.items():
        store.register_student(student_id, name, (p for p in pairs if p[1] != NO_VERSION))


def _require_own_row(row: SheetRow, versions: Mapping[str, set[tuple[str, str]]]) -> None:
    """Raise a `ValueError` if `row` was exported for a namesake in other results."""
    if row.signature and (SIGNATURE_ID, row.signature) not in versions.get(row.key.student_id, ()):
        raise ValueError(
            format_text(
                "The marking sheet is from other results: its row for {student} shows work that "
                "was never graded here. Nothing was imported. Move the sheet away, and run again.",
                student=row.student_name,
            )
        )


def import_rows(
    store: MarkStore, rows: list[SheetRow], max_points: Mapping[str, float] = frozendict()
) -> list[Message]:
    """Apply the new edits in `rows` to `store` in one transaction, and return warnings.

    A mark typed over rubric items replaces them. `max_points` has the current points by task id.

    Raises:
        ValueError: Two rows give different values for one mark, or the sheet is from another
            class. Nothing is imported.
    """
    warnings, withdrawn_count = [], 0
    with store.begin_transaction():
        _register_students(store, rows)
        previous_marks, versions = store.read_marks(), store.read_work_versions()
        changes: dict[MarkKey, dict[str, object]] = defaultdict(dict)
        for (key, column), edit in _find_edits(store, rows).items():
            row, mark = edit.row, previous_marks.get(key, Mark())
            _require_own_row(row, versions)
            store.record_sheet_edit(row.get_cell_id(column), edit.value)
            if column == "recheck":
                if not edit.value:
                    changes[key]["version"] = row.version
                continue
            if column == "comment":
                changes[key]["comment"] = row.cells[column]
            else:
                # A row that restores a lost store does not settle its own recheck.
                is_outdated = row.cells.get("recheck") and key not in previous_marks
                version = "unknown" if is_outdated else row.version
                # A mark above the exported maximum can only be meant for a raised one.
                is_in_range = (parse_points(edit.value) or 0) <= (row.max_points or 0)
                out_of = row.max_points if is_in_range else max_points.get(key.task_id)
                changes[key] |= {"text": row.cells[column], "version": version, "items": None}
                changes[key]["out_of"] = out_of if edit.value else None
                withdrawn_count += bool(mark.is_marked and not edit.value)
            stored = normalize_cell(column, mark.comment if column == "comment" else mark.text)
            if column == "mark" and not stored and mark.items is not None:
                stored = format_text("rubric items")
            if mark.revision != row.revision and stored not in ("", edit.previous, edit.value):
                warnings.append(
                    Message(
                        "edit_conflict",
                        "{student}, {task}: the sheet's {new!r} replaced {old!r}, which was "
                        "entered after that copy of the sheet was written.",
                        student=row.student_name,
                        task=key.task_id,
                        new=edit.value,
                        old=stored,
                    )
                )
        teams = {id: s.team for id, s in store.read_students(with_work=False).items()}
        counts = Counter((teams[key.student_id], key.task_id) for key in changes)
        for key, fields in changes.items():
            # Teammates share a mark, unless the sheet gives several of them their own.
            is_shared = counts[teams[key.student_id], key.task_id] == 1
            (store.update_mark if is_shared else store.update_own_mark)(key, "sheet", **fields)
    if withdrawn_count:
        warnings.append(
            Message(
                "marks_withdrawn",
                "Marks withdrawn, since their cells were cleared: {count}.",
                count=withdrawn_count,
            )
        )
    return warnings
