"""The publisher's loop, in this process."""

from types import SimpleNamespace

import pytest
from classroom import get_task_label, read_gradebook, read_sheet_row
from stored_class import build_record, store_class, update_mark

from labcore.marking import republisher


@pytest.mark.parametrize(("delay", "expected"), [(1000, None), (0, 1)])
def test_a_large_sheet_waits_for_a_pause_or_the_end(tmp_path, monkeypatch, delay, expected):
    monkeypatch.setattr(republisher, "LARGE_CLASS_SIZE", 1)
    monkeypatch.setattr(republisher, "SHEET_DELAY_SECONDS", delay)
    student_id, states = store_class(tmp_path, [build_record("A")])["A"], []

    def read_state():
        points = read_gradebook(tmp_path)["A"][get_task_label("conclusion")]
        return points, read_sheet_row(tmp_path, "A", "conclusion")["mark"]

    def record_state(timeout):
        states.append(read_state())
        update_mark(tmp_path, student_id, text="1")

    is_closing = SimpleNamespace(is_set=lambda: len(states) == 5, wait=record_state)
    republisher._watch_results(tmp_path, is_closing)
    assert (states[2], states[-1], read_state()) == (("1", None), ("1", expected), ("1", 1))
