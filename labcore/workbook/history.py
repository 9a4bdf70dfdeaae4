"""The cells that an interactive kernel has run, as they now stand in the notebook."""

import ast
from dataclasses import dataclass
from itertools import count
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from labcore.workbook.program import (
    Cell,
    Program,
    collect_bound_names,
    collect_used_names,
    parse_cell,
)


@dataclass
class _Execution:
    cell: Cell
    sequence_number: int


class CellHistory:
    """The latest version of each cell, in the order of their first executions.

    Attributes:
        answers: The names that hold each task's answer. Without cell ids, a cell that assigns a
            whole answer is taken for a new version of the cell that did so before.
    """

    def __init__(self) -> None:
        self.answers: list[tuple[str, ...]] = []
        self._executions: dict[object, _Execution] = {}
        self._counter = count()
        self._current_id: object = None
        # For each name, the sequence number of the last edit of a cell that bound or changed it.
        self._edit_numbers: dict[str, int] = {}
        self._removed_names: set[str] = set()

    def begin_cell(self, source: str, cell_id: str | None = None) -> None:
        """Record that the cell with `cell_id` is about to run `source`."""
        number = next(self._counter)
        self._current_id = cell_id or self._find_previous_version(source) or ("unnamed", number)
        previous = self._executions.get(self._current_id)
        if previous and previous.cell.source != source:
            self._record_edit(previous.cell.source, number)
            self._record_edit(source, number)
        self._executions[self._current_id] = _Execution(Cell(source), number)

    def end_cell(self, error: BaseException | None = None) -> None:
        """Record the `error` that the current cell raised, if any."""
        if execution := self._executions.get(self._current_id):
            is_aborted = isinstance(error, KeyboardInterrupt)
            execution.cell = Cell(execution.cell.source, error is not None, is_aborted)

    def delete_cell(self, cell_id: str) -> None:
        """Record that the cell with `cell_id` is no longer in the notebook."""
        if execution := self._executions.pop(cell_id, None):
            self._record_edit(execution.cell.source, next(self._counter))

    def identify_cell(self, source: str, cell_id: str | None) -> None:
        """Replace the current cell, whose id and raw `source` were unknown when it began."""
        del self._executions[self._current_id]
        self.begin_cell(source, cell_id)

    def _record_edit(self, source: str, number: int) -> None:
        for statement in parse_cell(source):
            names = statement.loaded_names if statement.may_mutate else frozenset()
            self._edit_numbers |= dict.fromkeys(names | statement.bound_names, number)
            self._removed_names |= statement.bound_names

    def _find_previous_version(self, source: str) -> object:
        def find_answers(text: str) -> set[tuple[str, ...]]:
            # `f = f(x)` reuses a name.
            statements = (
                s
                for s in parse_cell(text)
                if isinstance(s.node, ast.FunctionDef) or s.bound_names.isdisjoint(s.loaded_names)
            )
            return set(filter(collect_bound_names(statements).issuperset, self.answers))

        answers = find_answers(source)
        for cell_id, execution in self._executions.items():
            if answers and answers == find_answers(execution.cell.source):
                return cell_id
        return None

    def build_program(self) -> Program:
        """Return the current cells as a program."""
        return Program([execution.cell for execution in self._executions.values()])

    def find_stale_names(self, program: Program) -> set[str]:
        """Return the names that only an earlier version of a cell binds."""
        return self._removed_names - program.bound_names

    def is_stale(self, program: Program, names: tuple[str, ...], is_function: bool) -> bool:
        """Return whether the kernel's values of `names` come from code that has since changed."""
        if not self._edit_numbers:
            return False
        statements = program.compute_slice(names)
        needed = collect_used_names(statements).union(names)
        # An edited cell that fails leaves the values of its previous version.
        failed = collect_bound_names(
            s for s in statements if program.cells[s.cell_index].has_failed
        )
        if needed & self.find_stale_names(program) or failed & self._edit_numbers.keys():
            return True
        if is_function:  # it resolves its names when it is called
            return False
        numbers = [execution.sequence_number for execution in self._executions.values()]
        assigned = min((numbers[s.cell_index] for s in program.find_bindings(names)), default=None)
        return assigned is not None and any(
            self._edit_numbers.get(name, -1) > assigned for name in needed
        )


class ScriptHistory(CellHistory):
    """The statements that have run in the `frame` of a plain script with this `source`."""

    def __init__(self, source: str, frame: FrameType) -> None:
        super().__init__()
        self._source, self._frame = source, frame

    def build_program(self) -> Program:
        """Return the script up to the end of its running top-level statement as a program."""
        nodes = (n for n in ast.parse(self._source).body if n.lineno <= self._frame.f_lineno)
        line_count = max((node.end_lineno or 0 for node in nodes), default=0)
        return Program([Cell("\n".join(self._source.split("\n")[:line_count]))])


_histories: WeakKeyDictionary[InteractiveShell, CellHistory] = WeakKeyDictionary()


def record_history(shell: InteractiveShell, running_source: str) -> CellHistory:
    """Return the history of `shell`. A new one starts with the running cell's `running_source`."""
    if shell in _histories:
        return _histories[shell]
    history = _histories[shell] = CellHistory()
    history.begin_cell(running_source)
    is_first_cell = True

    def begin_cell(info: ExecutionInfo) -> None:
        request = shell.kernel.get_parent() if hasattr(shell, "kernel") else {}
        for cell_id in request.get("metadata", {}).get("deletedCells", []):
            history.delete_cell(cell_id)
        # A frontend without input, such as nbval or nbconvert, runs each cell once.
        is_batch = request.get("content", {}).get("allow_stdin") is False
        batch_id = request["header"]["msg_id"] if is_batch else None
        history.begin_cell(info.raw_cell or "", info.cell_id or batch_id)

    def end_cell(result: ExecutionResult | None) -> None:
        nonlocal is_first_cell
        if result is None:  # the execution was cancelled
            return
        if is_first_cell:
            info: Any = result.info
            history.identify_cell(info.raw_cell, info.cell_id)
            is_first_cell = False
        history.end_cell(result.error_before_exec or result.error_in_exec)

    shell.events.register("pre_run_cell", begin_cell)
    shell.events.register("post_run_cell", end_cell)
    return history
