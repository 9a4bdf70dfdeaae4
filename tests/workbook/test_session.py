"""The `lab` object, outside a kernel."""

import pytest
from students import TASKS, create_namespace

from labcore.workbook import session
from labcore.workbook.feedback import STATUS_SIGNS
from labcore.workbook.results import Status

OPEN_LAB = "lab = labcore.open_exercise('01_principal_factors', 7)"


@pytest.fixture
def outputs(monkeypatch):
    """The displayed outputs, in a session that is run by neither nbval nor the grader."""
    displayed = []
    monkeypatch.setattr(session, "display", displayed.append)
    monkeypatch.delenv("PYTEST_VERSION")
    return displayed


@pytest.mark.parametrize(
    ("body", "status"),
    [("X - X.mean(axis=0)", Status.PASSED), ("X", Status.FAILED), ("...", Status.NOT_STARTED)],
)
def test_check_displays_the_status(outputs, body, status):
    create_namespace(f"{OPEN_LAB}\ndef centre(X): return {body}\nlab.check('centre')")
    assert [output.text[0] for output in outputs] == [STATUS_SIGNS[status]]


def test_a_failed_check_raises_under_nbval():
    namespace = create_namespace(f"{OPEN_LAB}\ndef centre(X): return X")
    with pytest.raises(AssertionError, match=STATUS_SIGNS[Status.FAILED]):
        namespace["lab"].check("centre")


def test_exception_text_is_escaped(outputs):
    create_namespace(f"{OPEN_LAB}\ndef centre(X): raise ValueError('<img>')\nlab.check('centre')")
    assert "&lt;img&gt;" in outputs[0].html
    assert "<img>" not in outputs[0].html


def test_hints_cycle_and_show_code_preformatted(outputs):
    create_namespace(f"{OPEN_LAB}\nfor _ in range(4): lab.hint('centre')")
    assert TASKS["01.centre"].hints[0] in outputs[0].text
    assert ["<pre" in output.html for output in outputs] == [False, False, True, False]
    assert outputs[3] == outputs[0] != outputs[1]
