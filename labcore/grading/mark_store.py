"""The SQLite database of students, marks and the history of every mark."""

import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from labcore.grading.marks import SIGNATURE_ID, STUDENT_MARK_IDS, Mark, MarkKey
from labcore.grading.rubrics import RubricEdit
from labcore.grading.signatures import Signature
from labcore.grading.students import StudentRecord
from labcore.locale import format_text
from labcore.submissions.models import StudentIdentity
from labcore.workbook.digests import compute_digest

STORE_FILE = "marks.sqlite"
SCHEMA_VERSION = 2  # format 1 is marks.json
BUSY_TIMEOUT = 60  # seconds to wait for another process's transaction

_SCHEMA = f"""
CREATE TABLE students (
    id TEXT PRIMARY KEY,
    display_name TEXT NOT NULL,
    identity TEXT NOT NULL DEFAULT '{{"name": ""}}', -- unnamed until a submission is matched
    signature TEXT NOT NULL DEFAULT '{{}}', -- of the latest work, even if it is gone
    team TEXT NOT NULL DEFAULT '',
    position INTEGER, -- the gradebook's row; NULL, like record, unless in the latest class
    record TEXT -- StudentRecord.to_json
) STRICT;
CREATE INDEX students_by_team ON students (team);
CREATE TABLE work_versions ( -- identifies a renamed student, and the rows of their sheets
    student_id TEXT NOT NULL REFERENCES students,
    task_id TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (student_id, task_id, version)
) STRICT, WITHOUT ROWID;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT; -- JSON values
CREATE TABLE changes ( -- one row for each change of a mark, a rubric item or the class
    sequence INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    is_undoable INTEGER NOT NULL DEFAULT 1,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
) STRICT;
CREATE TABLE rubric_history ( -- append-only, like mark_history
    sequence INTEGER PRIMARY KEY REFERENCES changes,
    task_id TEXT NOT NULL,
    item_id TEXT NOT NULL,
    text TEXT,
    share REAL,
    is_removed INTEGER NOT NULL
) STRICT;
CREATE TABLE mark_history ( -- append-only; a mark is its row with the highest sequence
    sequence INTEGER PRIMARY KEY REFERENCES changes,
    student_id TEXT NOT NULL REFERENCES students,
    task_id TEXT NOT NULL,
    text TEXT NOT NULL,
    comment TEXT NOT NULL,
    version TEXT NOT NULL,
    revision TEXT NOT NULL,
    items TEXT NOT NULL, -- a JSON array, or null
    out_of REAL
) STRICT;
CREATE INDEX mark_history_by_key ON mark_history (student_id, task_id, sequence);
CREATE TABLE sheet_edits ( -- the imported values of each exported cell
    cell_id TEXT NOT NULL,
    value TEXT NOT NULL,
    is_live INTEGER NOT NULL, -- last read from a sheet that has not been replaced since
    PRIMARY KEY (cell_id, value)
) STRICT, WITHOUT ROWID;
PRAGMA user_version = {SCHEMA_VERSION};
"""
_MARK_COLUMNS = "text, comment, version, revision, items, out_of"


def _parse_mark(
    text: str, comment: str, version: str, revision: str, items: str, out_of: float | None
) -> Mark:
    item_ids = None if items == "null" else tuple(json.loads(items))
    return Mark(text, comment, version, revision, item_ids, out_of)


@dataclass(frozen=True)
class MarkChange:
    """An entry of the history: the resulting `mark`, the editor's id, and the ISO 8601 time."""

    mark: Mark
    source: str
    time: str


@dataclass(frozen=True)
class UndoneChange:
    """What `undo_change` restored: a student's mark, or an item of the task's rubric."""

    task_id: str
    student_id: str | None = None
    item_id: str | None = None


class MarkStore:
    """A connection to the store, for one thread. Each method is atomic. See `open_mark_store`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """Hold the write lock, and commit all of the block or none. Nested blocks join it."""
        if self._connection.in_transaction:
            yield
            return
        self._execute("BEGIN IMMEDIATE")
        try:
            yield
            self._execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._execute("ROLLBACK")

    def read_marks(self, after: int = 0) -> dict[MarkKey, Mark]:
        """Return every mark edited after the change count `after`, even if it is empty now."""
        rows = self._execute(
            f"SELECT student_id, task_id, {_MARK_COLUMNS} FROM mark_history"
            " WHERE sequence > ? ORDER BY sequence",
            (after,),
        )
        return {MarkKey(*row[:2]): _parse_mark(*row[2:]) for row in rows}

    def read_history(self, key: MarkKey) -> list[MarkChange]:
        """Return the changes of one mark, oldest first."""
        rows = self._execute(
            f"SELECT {_MARK_COLUMNS}, source, time FROM mark_history JOIN changes USING (sequence)"
            " WHERE student_id = ? AND task_id = ? ORDER BY sequence",
            key,
        )
        return [MarkChange(_parse_mark(*row[:-2]), *row[-2:]) for row in rows]

    def read_mark(self, key: MarkKey) -> Mark:
        """Return the latest revision of one mark."""
        return history[-1].mark if (history := self.read_history(key)) else Mark()

    def update_mark(self, key: MarkKey, source: str, **changes: Any) -> Mark:
        """Call `update_own_mark`, also for each teammate whose mark for the task is equal."""
        with self.begin_transaction():
            current = self.read_mark(key)
            rows = self._execute(
                "SELECT id FROM students WHERE id != ?1"
                " AND team = (SELECT nullif(team, '') FROM students WHERE id = ?1)",
                (key.student_id,),
            )
            for (teammate_id,) in [] if key.task_id in STUDENT_MARK_IDS else rows.fetchall():
                teammate_key = MarkKey(teammate_id, key.task_id)
                if replace(self.read_mark(teammate_key), revision=current.revision) == current:
                    self.update_own_mark(teammate_key, source, **changes)
            return self.update_own_mark(key, source, **changes)

    def update_own_mark(self, key: MarkKey, source: str, **changes: Any) -> Mark:
        """Append a revision, unless `changes` leave the mark as it is.

        Args:
            key: The mark to edit.
            source: The editor's id for the history, such as "sheet".
            **changes: New values of the fields of `Mark`, except `revision`. The others are kept.

        Returns:
            The latest revision.
        """
        with self.begin_transaction():
            current = self.read_mark(key)
            if changes.get("items") is not None:
                changes["items"] = tuple(changes["items"])
            if (mark := replace(current, **changes)) != current:
                mark = replace(mark, revision=secrets.token_hex(4))
                self._execute(
                    f"INSERT INTO mark_history (sequence, student_id, task_id, {_MARK_COLUMNS})"
                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (self._record_change(source), *key, mark.text, mark.comment, mark.version)
                    + (mark.revision, json.dumps(mark.items), mark.out_of),
                )
            return mark

    def _record_change(self, source: str) -> int | None:
        return self._execute("INSERT INTO changes (source) VALUES (?)", (source,)).lastrowid

    def read_change_count(self) -> int:
        """Return a number that grows with each change of a mark, a rubric item or the class."""
        return int(self._execute("SELECT coalesce(max(sequence), 0) FROM changes").fetchone()[0])

    def read_class_revision(self) -> int:
        """Return a number that grows whenever `write_class` replaces the class."""
        return int(self.read_setting("class_revision", 0))

    def read_rubric_edits(self, before: float = float("inf")) -> dict[str, dict[str, RubricEdit]]:
        """Return the edits by task id and item id, as they were before the change `before`."""
        edits: dict[str, dict[str, RubricEdit]] = defaultdict(dict)
        for task_id, item_id, text, share, is_removed in self._execute(
            "SELECT task_id, item_id, text, share, is_removed FROM rubric_history"
            " WHERE sequence < ? ORDER BY sequence",
            (before,),
        ):
            edits[task_id][item_id] = RubricEdit(text, share, bool(is_removed))
        return dict(edits)

    def update_rubric_item(
        self, task_id: str, item_id: str | None, source: str, **changes: Any
    ) -> str:
        """Edit a rubric item, or add one if `item_id` is None. Return the item's id.

        Args:
            task_id: The task, from `runs.get_task_id`.
            item_id: The id of a shipped or an added item.
            source: The editor's id for the history.
            **changes: New values of the fields of `RubricEdit`. None keeps a field.
        """
        item_id = item_id or f"added_{secrets.token_hex(4)}"
        changes = {name: value for name, value in changes.items() if value is not None}
        with self.begin_transaction():
            current = self.read_rubric_edits().get(task_id, {}).get(item_id, RubricEdit())
            if (edit := replace(current, **changes)) != current:
                self._write_rubric_edit(task_id, item_id, edit, source)
        return item_id

    def _write_rubric_edit(self, task_id: str, item_id: str, edit: RubricEdit, source: str) -> None:
        self._execute(
            "INSERT INTO rubric_history VALUES (?, ?, ?, ?, ?, ?)",
            (self._record_change(source), task_id, item_id, *astuple(edit)),
        )

    def undo_change(self, source: str) -> UndoneChange | None:
        """Revert the latest change by `source` that is not undone yet, or return None.

        The reversion is appended to the history. A change that another source has overwritten
        since is skipped.
        """
        with self.begin_transaction():
            rows = self._execute(
                "SELECT sequence FROM changes WHERE source = ? AND is_undoable ORDER BY 1 DESC",
                (source,),
            )
            for (sequence,) in rows.fetchall():
                undone = self._revert_mark(sequence, source) or self._revert_item(sequence, source)
                self._execute(
                    "UPDATE changes SET is_undoable = 0 WHERE source = ? AND sequence >= ?",
                    (source, sequence),
                )
                if undone:
                    return undone
        return None

    def _revert_mark(self, sequence: int, source: str) -> UndoneChange | None:
        rows = self._execute(
            f"SELECT student_id, task_id, {_MARK_COLUMNS} FROM mark_history"
            " WHERE sequence <= ?1 AND (student_id, task_id) ="
            " (SELECT student_id, task_id FROM mark_history WHERE sequence = ?1)"
            " ORDER BY sequence DESC LIMIT 2",
            (sequence,),
        ).fetchall()
        if not rows:
            return None
        key = MarkKey(*rows[0][:2])
        changed, previous = [*(_parse_mark(*row[2:]) for row in rows), Mark()][:2]
        current = self.read_mark(key)
        if replace(changed, revision=current.revision) != current:
            return None
        self.update_mark(key, source, **vars(replace(previous, revision=current.revision)))
        return UndoneChange(key.task_id, student_id=key.student_id)

    def _revert_item(self, sequence: int, source: str) -> UndoneChange | None:
        query = "SELECT task_id, item_id FROM rubric_history WHERE sequence = ?"
        for task_id, item_id in self._execute(query, (sequence,)).fetchall():
            previous, changed, current = (
                self.read_rubric_edits(before).get(task_id, {}).get(item_id, RubricEdit())
                for before in (sequence, sequence + 1, float("inf"))
            )
            if changed == current:
                self._write_rubric_edit(task_id, item_id, previous, source)
                return UndoneChange(task_id, item_id=item_id)
        return None

    def read_students(self, *, with_work: bool = True) -> dict[str, StudentRecord]:
        """Return every student by id: the latest class in its order, and then the former ones.

        Args:
            with_work: Whether to load variants, attempts and flags, which take most of the time.
        """
        return self._select_students(with_work, "ORDER BY position NULLS LAST, display_name, id")

    def read_student(self, student_id: str) -> StudentRecord:
        """Return one student's record, or raise a `KeyError`."""
        return self._select_students(True, "WHERE id = ?", student_id)[student_id]

    def _select_students(
        self, with_work: bool, clause: str, *parameters: str
    ) -> dict[str, StudentRecord]:
        column = "record" if with_work else "position IS NOT NULL"
        rows = self._execute(
            f"SELECT id, display_name, {column}, identity, signature, team FROM students {clause}",
            parameters,
        )
        students = {}
        for student_id, name, record, identity, signature, team in rows:
            student = StudentRecord(
                StudentIdentity(**json.loads(identity)),
                name,
                is_current=bool(record),
                signature=Signature.from_json(json.loads(signature)),
                team=team,
            )
            has_work = record and with_work
            students[student_id] = student.load_work(json.loads(record)) if has_work else student
        return students

    def read_setting(self, name: str, default: Any = None) -> Any:
        """Return the JSON value that `write_setting` stored, or `default`."""
        row = self._execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def write_setting(self, name: str, value: object) -> None:
        """Store the JSON-serialisable `value` under `name`."""
        self._execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def read_counted_exercises(self) -> list[str]:
        """Return the names of the exercises that count for the latest class."""
        return list(self.read_setting("exercises", []))

    def read_work_versions(self) -> dict[str, set[tuple[str, str]]]:
        """Return the task ids and versions recorded by `register_student`, by student id."""
        versions = defaultdict(set)
        for student_id, task_id, version in self._execute("SELECT * FROM work_versions"):
            versions[student_id].add((task_id, version))
        return dict(versions)

    def register_student(
        self, student_id: str, display_name: str, versions: Iterable[tuple[str, str]]
    ) -> None:
        """Add the student if `student_id` is new, and record the (task id, version) pairs."""
        with self.begin_transaction():
            self._execute(
                "INSERT OR IGNORE INTO students (id, display_name) VALUES (?, ?)",
                (student_id, display_name),
            )
            self._connection.executemany(
                "INSERT OR IGNORE INTO work_versions VALUES (?, ?, ?)",
                ((student_id, *version) for version in versions),
            )

    def write_class(
        self, students: Mapping[str, StudentRecord], settings: Mapping[str, object]
    ) -> None:
        """Replace the latest class with `students`, by id, and write each of `settings`.

        Former students keep their marks. Nothing is written if nothing has changed.
        """

        def serialize_student(student: StudentRecord) -> list[str]:
            values = vars(student.identity), vars(student.signature), student.to_json()
            return [student.name, student.team, *map(json.dumps, values)]

        digests = [(id, compute_digest(serialize_student(s))) for id, s in students.items()]
        digest = compute_digest(digests, settings)
        with self.begin_transaction():
            if digest == self.read_setting("class_digest"):
                return
            self._execute("UPDATE students SET position = NULL, record = NULL, team = ''")
            for position, (student_id, student) in enumerate(students.items()):
                versions = student.answer_versions
                if student.signature.digest:
                    versions.add((SIGNATURE_ID, student.signature.digest))
                self.register_student(student_id, student.name, versions)
                self._execute(
                    "UPDATE students SET display_name = ?1, team = ?2, identity = ?3, record = ?5,"
                    " position = ?6, signature = iif(?7 OR signature = '{}', ?4, signature)"
                    " WHERE id = ?8",
                    (*serialize_student(student), position, bool(student.attempts), student_id),
                )
            revision = self._record_change("class")
            for setting in {**settings, "class_digest": digest, "class_revision": revision}.items():
                self.write_setting(*setting)

    def read_sheet_edits(self) -> tuple[set[tuple[str, str]], dict[str, str]]:
        """Return every imported (cell id, value), and the live values by cell id."""
        rows = self._execute("SELECT cell_id, value, is_live FROM sheet_edits").fetchall()
        return {row[:2] for row in rows}, dict(row[:2] for row in rows if row[2])

    def record_sheet_edit(self, cell_id: str, value: str) -> None:
        """Record that `value` was imported from the cell, and is its live value."""
        with self.begin_transaction():
            self.write_setting("sheet_digest", None)  # a return to the export is now an edit
            self._execute("UPDATE sheet_edits SET is_live = 0 WHERE cell_id = ?", (cell_id,))
            self._execute("REPLACE INTO sheet_edits VALUES (?, ?, 1)", (cell_id, value))

    def read_sheet_digest(self) -> str | None:
        """Return the digest of the latest exported sheet, if it holds nothing to import."""
        digest: str | None = self.read_setting("sheet_digest")
        return digest

    def record_sheet_export(self, digest: str | None) -> None:
        """Record that a file with `digest` replaced the sheet, whose copies are no longer live."""
        with self.begin_transaction():
            self._execute("UPDATE sheet_edits SET is_live = 0 WHERE is_live")
            self.write_setting("sheet_digest", digest)


@contextmanager
def open_mark_store(state_directory: Path) -> Iterator[MarkStore]:
    """Open the store in `state_directory`, creating it if necessary.

    Raises:
        ValueError: The file is corrupt, locked past `BUSY_TIMEOUT`, or from a later release.
    """
    path = state_directory / STORE_FILE
    state_directory.mkdir(parents=True, exist_ok=True)
    try:
        # The default rollback journal, unlike WAL, works on a network drive.
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT, autocommit=True)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            store = MarkStore(connection)
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version == 0:  # otherwise no lock is taken, so that a reader waits for no writer
                with store.begin_transaction():
                    if connection.execute("PRAGMA user_version").fetchone() == (0,):
                        connection.executescript(_SCHEMA)
            if version > SCHEMA_VERSION:
                raise ValueError(
                    format_text("A later release of labcore wrote {path}. Update it.", path=path)
                )
            yield store
    except sqlite3.OperationalError as error:
        raise ValueError(
            format_text(
                "{path} cannot be accessed ({error}). Check that the disk is writable and that no "
                "other program holds the file, and run again.",
                path=path,
                error=error,
            )
        ) from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # the subclasses are programming errors
            raise
        raise build_corruption_error(path, error) from error


def build_corruption_error(path: Path, error: Exception) -> ValueError:
    """Return the refusal of the unreadable marks in `path`, in either format."""
    return ValueError(
        format_text(
            "{path} is corrupt ({error}). Move it away to continue with the marks in the "
            "marking sheet alone.",
            path=path,
            error=error,
        )
    )
