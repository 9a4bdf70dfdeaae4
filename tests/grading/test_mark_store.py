"""The mark store's transactions, its schema version, and the stability of students' ids."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from labcore.grading.identities import save_class
from labcore.grading.mark_store import SCHEMA_VERSION, STORE_FILE, open_mark_store
from labcore.grading.marks import MarkKey
from labcore.grading.runs import NotebookRun, TaskRun
from labcore.grading.students import SelectedAttempt, StudentRecord
from labcore.locale import Message
from labcore.submissions.models import StudentIdentity
from labcore.workbook.results import Status, TaskResult

KEY = MarkKey("student", "exercise/task")
PRELUDE = f"""
import sys
from pathlib import Path
from labcore.grading.mark_store import open_mark_store
from labcore.grading.marks import MarkKey
key = {KEY!r}
with open_mark_store(Path(sys.argv[1])) as store:
    store.register_student(key.student_id, "Student", [])
"""
INCREMENT_MARK = """
    print(flush=True)
    input()
    for _ in range(50):
        with store.begin_transaction():
            store.update_mark(key, "test", text=str(int(store.read_mark(key).text or 0) + 1))
"""
# The comment exceeds SQLite's page cache, so uncommitted pages reach the file.
BLOCK_IN_TRANSACTION = """
    store.update_mark(key, "test", text="1")
    with store.begin_transaction():
        store.update_mark(key, "test", text="2", comment="x" * 10_000_000)
        print(flush=True)
        input()
"""


def start_writer(script, directory):
    command = [sys.executable, "-c", PRELUDE + script, directory]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def read_mark_texts(directory):
    with open_mark_store(directory) as store:
        return [change.mark.text for change in store.read_history(KEY)]


def test_concurrent_processes_lose_no_update(tmp_path):
    with start_writer(INCREMENT_MARK, tmp_path) as a, start_writer(INCREMENT_MARK, tmp_path) as b:
        assert [a.stdout.readline(), b.stdout.readline()] == ["\n", "\n"]
        for process in (a, b):
            print(file=process.stdin, flush=True)
    assert read_mark_texts(tmp_path) == [str(count) for count in range(1, 101)]


def test_a_killed_process_keeps_only_its_committed_changes(tmp_path):
    with start_writer(BLOCK_IN_TRANSACTION, tmp_path) as process:
        assert process.stdout.readline() == "\n"
        process.kill()
    assert (tmp_path / STORE_FILE).stat().st_size > 1_000_000
    assert read_mark_texts(tmp_path) == ["1"]


def test_a_later_schema_and_a_corrupt_file_are_refused_unchanged(tmp_path):
    path = tmp_path / STORE_FILE
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    for content in (path.read_bytes(), b"not a database" * 100):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=STORE_FILE):
            read_mark_texts(tmp_path)
        assert path.read_bytes() == content


def build_record(name, answer=None, lms_id=None):
    attempts = {}
    if answer:
        run = NotebookRun({"task": TaskRun(TaskResult(Status.PENDING), answer, version=answer)})
        attempts["exercise"] = SelectedAttempt(run, Message("file_name", "a.ipynb"))
    return StudentRecord(StudentIdentity(name, lms_id), name, attempts=attempts)


def save_records(store, *records):
    save_class(store, list(records), ["exercise"])
    students = {id: record for id, record in store.read_students().items() if record.is_current}
    assert tuple(students.values()) == records
    return list(students)


def test_an_id_follows_the_lms_id_when_a_namesake_appears(tmp_path):
    with open_mark_store(tmp_path) as store:
        (original_id,) = save_records(store, build_record("A", "draft", "7"))
        ids = save_records(
            store, build_record("A 6", "draft", "6"), build_record("A 7", "new", "7")
        )
        assert ids[0] != ids[1] == original_id


def test_a_reused_name_gets_a_new_id(tmp_path):
    with open_mark_store(tmp_path) as store:
        (original_id,) = save_records(store, build_record("A", "first"))
        assert save_records(store, build_record("B", "first")) == [original_id]
        ids = save_records(store, build_record("A", "second"), build_record("B", "first"))
        assert ids[0] != ids[1] == original_id


def test_a_renamed_student_takes_the_marks_of_their_roster_row(tmp_path):
    with open_mark_store(tmp_path) as store:
        absent_id, work_id = save_records(store, build_record("A"), build_record("x", "answer"))
        store.update_mark(MarkKey(absent_id, KEY.task_id), "test", comment="Late")
        for _ in range(2):
            assert save_records(store, build_record("A", "answer")) == [work_id]
        comments = {key.student_id: mark.comment for key, mark in store.read_marks().items()}
        assert comments == {absent_id: "", work_id: "Late"}
