"""The results of an exercise's automatic tasks. `lab.check` and every command obtain them here.

A task is first read from the notebook's final state. If it does not pass, the statements that it
needs are replayed in a scratch namespace: up to the task's own position, so that later cells
cannot affect it, and with right substitutes for the earlier answers that are wrong.
"""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

import numpy as np

from labcore.data.variants import Variant
from labcore.locale import Message, PluralMessage
from labcore.workbook.checks.formatting import format_names
from labcore.workbook.checks.function import Function
from labcore.workbook.checks.values import Choice, Values
from labcore.workbook.judge import build_requests, cite_section, judge_task
from labcore.workbook.probe import decode_array, encode_array
from labcore.workbook.program import Program, Statement, collect_used_names
from labcore.workbook.provenance import find_computed_expressions, trace_origins
from labcore.workbook.results import Status, TaskResult
from labcore.workbook.task import Exercise, Json, Task

MAX_POSITIONS = 4  # per task, so that a notebook cannot pass by trying many answers

UNREADABLE_REPLY = Message("unreadable_reply", "What your code returned could not be read.")


class ProbeError(Exception):
    """The kernel did not reply. `result` is the result of the task that it was probing."""

    def __init__(self, result: TaskResult) -> None:
        super().__init__(result)
        self.result = result


# Returns the untrusted result of `probe.answer_requests`, or raises a `ProbeError`.
type Probe = Callable[[list[Json]], Any]
type _Insertions = Mapping[Statement, list[Json]]


@dataclass(frozen=True)
class _Reading:
    result: TaskResult
    missing_package: str = ""
    replay: tuple[list[Statement], _Insertions] | None = None

    @property
    def rank(self) -> tuple[float, bool]:
        return self.result.fraction, self.result.status is not Status.NOT_STARTED


def get_answer_names(task: Task) -> tuple[str, ...]:
    """Return the function or the variables that hold the answer to `task`."""
    assert task.check
    if isinstance(task.check, Function | Choice):
        return (task.check.name,)
    return task.check.result_variables


def _resolve_star_imports(exercise: Exercise, program: Program, probe: Probe) -> Program:
    """Return `program` with the tasks' functions bound by each `import *` that provides them."""
    if modules := sorted({statement.star_module for statement in program.statements} - {""}):
        names = [t.check.name for t in exercise.automatic_tasks if isinstance(t.check, Function)]
        with suppress(ProbeError, TypeError, ValueError):
            replies = probe([{"module": module, "names": names} for module in modules])
            exports = (set(names).intersection(reply) for reply in replies)
            return Program(program.cells, dict(zip(modules, exports, strict=True)))
    return program


class Assessment:
    """Judges the tasks of one run of a notebook.

    Args:
        exercise: The exercise that the notebook holds.
        variant: The student's data.
        program: The cells that have run.
        probe: Sends requests to the kernel that ran them.
        salt: Varies the inputs of functions, which otherwise depend on their code alone.
        stale_keys: The tasks whose answers in the kernel do not come from the current `program`.
        stale_names: The names in the kernel that only an outdated version of a cell binds.
    """

    def __init__(
        self,
        exercise: Exercise,
        variant: Variant,
        program: Program,
        probe: Probe,
        salt: int = 0,
        stale_keys: Collection[str] = (),
        stale_names: Collection[str] = (),
    ) -> None:
        program = _resolve_star_imports(exercise, program, probe)
        self._exercise, self._variant, self._program = exercise, variant, program
        self._probe, self._salt, self._stale_keys = probe, salt, stale_keys
        self._hidden_names = sorted(program.bound_names.union(stale_names))
        self._requests: dict[str, tuple[int, list[Json]]] = {}
        self._final_replies: dict[str, Any] = {}
        self._results: dict[str, TaskResult] = {}
        self._best_readings: dict[str, _Reading] = {}

    def assess_tasks(self) -> dict[str, TaskResult]:
        """Return every automatic task's result by key. If all pass, this takes one round trip."""
        tasks = self._exercise.automatic_tasks
        batches = {task.key: self._get_requests(task)[1] for task in tasks}
        try:
            replies = iter(self._probe([request for each in batches.values() for request in each]))
            self._final_replies = {k: [next(replies) for _ in each] for k, each in batches.items()}
        except ProbeError, StopIteration, TypeError:
            pass  # each task is probed on its own, which locates the failure
        return {task.key: self.assess_task(task) for task in tasks}

    def assess_task(self, task: Task) -> TaskResult:
        """Return the result of the automatic `task`."""
        if task.key not in self._results:
            self._results[task.key] = self._compute_result(task)
        return self._results[task.key]

    def _compute_result(self, task: Task) -> TaskResult:
        readings: list[_Reading] = []
        for reading in self._iterate_readings(task):
            if reading.result.status is Status.PASSED:
                self._best_readings[task.key] = reading
                return reading.result
            readings.append(reading)
        # A later reading wins a tie: its diagnosis is free of other tasks' errors.
        best = max(reversed(readings), key=lambda reading: reading.rank)
        if best.missing_package and self.is_attempted(task):
            reason = Message(
                "missing_package",
                "This task needs the package `{package}`, which is not installed where it was "
                "checked, so an instructor must judge it.",
                package=best.missing_package,
            )
            return TaskResult.for_review(reason)
        self._best_readings[task.key] = best
        return best.result

    def export_answer(self, task: Task, variable: str) -> bool:
        """Assign the kernel's `variable` the answer that a replay of `task` earned credit for.

        Returns:
            False if the final state was judged, or the task earned nothing.
        """
        reading = self._best_readings.get(task.key)
        if not (reading and reading.replay and reading.result.fraction):
            return False
        statements, insertions = reading.replay
        last, name = statements[-1], get_answer_names(task)[0]
        step = {"code": f"get_ipython().user_ns[{variable!r}] = {name}"}
        with suppress(ProbeError):
            self._replay_statements(
                statements, {**insertions, last: [*insertions.get(last, ()), step]}, []
            )
        return True

    def _iterate_readings(self, task: Task) -> Iterator[_Reading]:
        """Yield the readings of `task`, from the cheapest to the most lenient."""
        is_stale = task.key in self._stale_keys
        best_fraction = 0.0
        if not is_stale:
            yield (reading := self._read_final_state(task))
            best_fraction = reading.result.fraction
        names = get_answer_names(task)
        slices = {p: self._program.compute_slice(names, p) for p in self._find_positions(task)}
        for position, statements in slices.items():
            if is_stale or self._may_differ_on_replay(statements, position):
                yield (reading := self._read_replay(task, statements, position, {}))
                best_fraction = max(best_fraction, reading.result.fraction)
        if not self.is_attempted(task):
            return
        for imitates_types, (position, statements) in product((False, True), slices.items()):
            insertions, keys = self._build_substitutions(task, statements, imitates_types)
            if any(insertions.values()):
                reading = self._read_replay(task, statements, position, insertions)
                if keys and reading.result.fraction > best_fraction:
                    reading = replace(reading, result=self._cite_tasks(reading.result, keys))
                yield reading

    def _find_positions(self, task: Task) -> list[int | None]:
        """Return the positions at which `task` is read. None is the end of the notebook."""
        if isinstance(task.check, Choice):  # otherwise a notebook could try every option
            return [None]
        names = get_answer_names(task)
        positions = self._program.find_check_positions(task.key, names)
        if not positions or not isinstance(task.check, Function):
            inputs = getattr(task.check, "using", ())
            positions += islice(self._program.iterate_reuse_positions(names, inputs), MAX_POSITIONS)
        # Positions with the same slice are equivalent.
        distinct: dict[tuple[Statement, ...], int | None] = {}
        for position in [*positions[:MAX_POSITIONS], None]:
            distinct.setdefault(tuple(self._program.compute_slice(names, position)), position)
        return list(reversed(distinct.values()))

    def _may_differ_on_replay(self, statements: list[Statement], position: int | None) -> bool:
        cells = [self._program.cells[statement.cell_index] for statement in statements]
        if any(cell.is_aborted for cell in cells):
            return False
        names = collect_used_names(statements)
        later = [] if position is None else self._program.statements[position:]
        return (
            any(cell.has_failed for cell in cells)
            or any(statement.is_simplified for statement in statements)
            or any((s.bound_names | self._program.find_mutated_names(s)) & names for s in later)
        )

    def _derive_seed(self, task: Task) -> int:
        """Return a hash of a function's parsed code, so that hard-coding changes its inputs."""
        if not isinstance(task.check, Function):
            return self._salt
        names = get_answer_names(task)
        position = min(self._program.find_check_positions(task.key, names), default=None)
        statements = self._program.compute_slice(names, position)
        code = "\n".join(s.code for s in statements if s.bound_names.isdisjoint({"NAME", "lab"}))
        code = re.sub(r'(?ms)^ +""".*?"""\n', "", code)  # a docstring differs between languages
        return zlib.crc32(f"{self._salt} {code}".encode(errors="replace"))

    def _get_requests(self, task: Task) -> tuple[int, list[Json]]:
        """Return the seed and the requests of `task`."""
        if task.key not in self._requests:
            seed = self._derive_seed(task)
            self._requests[task.key] = seed, build_requests(task, self._variant, seed)
        return self._requests[task.key]

    def _read_final_state(self, task: Task) -> _Reading:
        try:
            replies = self._final_replies.get(task.key) or self._probe(self._get_requests(task)[1])
        except ProbeError as error:
            return _Reading(error.result)
        return self._judge_replies(task, replies, None)

    def _replay_statements(
        self, statements: Sequence[Statement], insertions: _Insertions, requests: list[Json]
    ) -> Any:
        steps = [
            {
                "code": "pass" if statement.is_output else statement.code,
                "cell_index": statement.cell_index,
                "names": sorted(statement.bound_names),
                "then": insertions.get(statement, []),
            }
            for statement in statements
        ]
        request = {"replay": steps, "hidden_names": self._hidden_names, "requests": requests}
        return self._probe([request])

    def _read_replay(
        self, task: Task, statements: list[Statement], position: int | None, insertions: _Insertions
    ) -> _Reading:
        try:
            (reply,) = self._replay_statements(statements, insertions, self._get_requests(task)[1])
            replies, package = reply["replies"], str(reply["missing_module"])[:100]
        except ProbeError as error:
            return _Reading(error.result)
        except LookupError, TypeError, ValueError:
            return _Reading(TaskResult(Status.FAILED, messages=(UNREADABLE_REPLY,)))
        reading = self._judge_replies(task, replies, position)
        return replace(
            reading,
            missing_package=reading.missing_package or package,
            replay=(statements, insertions),
        )

    def _judge_replies(self, task: Task, replies: Any, position: int | None) -> _Reading:
        try:
            result = judge_task(task, self._variant, self._get_requests(task)[0], replies)
            if result.fraction and isinstance(task.check, Values):
                result = self._reject_typed_values(task, result, replies[0], position)
            errors = (reply.get("error") for reply in replies if isinstance(reply, dict))
            packages = [str(error["missing_module"])[:100] for error in errors if error]
            return _Reading(result, max(packages, default=""))
        except Exception:  # no reply may abort the grading of the other submissions
            return _Reading(TaskResult(Status.FAILED, messages=(UNREADABLE_REPLY,)))

    def _reject_typed_values(
        self, task: Task, result: TaskResult, reply: Json, position: int | None
    ) -> TaskResult:
        """Return `result` without credit for the values that no code in the notebook computes."""
        origins = trace_origins(self._program.statements[:position])
        values, typed_names = list(reply["values"]), []
        for index, name in enumerate(names := get_answer_names(task)):
            if name in origins and "array" in values[index]:
                value = decode_array(values[index])
                if origins[name].is_typed(value) and not self._is_computed_elsewhere(value):
                    typed_names.append(name)
                    values[index] = values[index] | encode_array(np.full(value.shape, np.nan))
        if not typed_names:
            return result
        fraction = 0.0
        if len(typed_names) < len(names):
            fraction = judge_task(task, self._variant, 0, [{"values": values}]).fraction
        message = PluralMessage(
            "typed_values",
            "{names} is typed in, and no code in the notebook computes it. That earns nothing: "
            "assign the result of your computation.",
            "{names} are typed in, and no code in the notebook computes them. That earns nothing: "
            "assign the results of your computation.",
            len(typed_names),
            names=format_names(typed_names),
        )
        return TaskResult(Status.FAILED, fraction, (message, cite_section(task.section)))

    def _is_computed_elsewhere(self, value: np.ndarray) -> bool:
        """Return whether a statement computes `value`, which the student then copied by hand."""
        cells = self._program.cells
        statements = [s for s in self._program.statements if not cells[s.cell_index].is_aborted]
        insertions = {
            statement: [{"record": code} for code in expressions]
            for statement, expressions in find_computed_expressions(statements, value).items()
        }
        (reply,) = self._replay_statements(statements, insertions, [{"find": encode_array(value)}])
        return reply["replies"] == [True]

    def is_attempted(self, task: Task) -> bool:
        """Return whether the code gives `task` an answer that is more than a placeholder."""
        bindings = self._program.find_bindings(get_answer_names(task))
        return any(statement.is_attempt for statement in bindings)

    def _build_substitutions(
        self, task: Task, statements: list[Statement], imitates_types: bool
    ) -> tuple[_Insertions, list[str]]:
        """Return the steps that correct the dependencies of `task`, and the wrong ones' keys."""
        insertions: dict[Statement, list[Json]] = {statement: [] for statement in statements}
        keys = []
        used_names = collect_used_names(statements)
        for dependency in self._exercise.get_dependencies(task):
            names = get_answer_names(dependency)
            bindings = [s for s in statements if not s.bound_names.isdisjoint(names)]
            is_attempt = any(statement.is_attempt for statement in bindings)
            is_called = isinstance(dependency.check, Function) and names[0] in used_names
            if not (is_attempt or is_called):
                continue
            result = self.assess_task(dependency)
            status = result.status
            is_blank = status is Status.NOT_STARTED or not (is_attempt or status is Status.PASSED)
            if is_blank and not (is_called and self._needs_blank(task, dependency)):
                continue
            # An answer that passes when rounded may still put a later one out of tolerance.
            is_inexact = status is Status.PASSED and any(each.has_rounding for each in bindings)
            if status is Status.PASSED and not is_inexact:
                continue
            if isinstance(dependency.check, Function):
                # A function that has hung or crashed the kernel is not called again.
                is_callable = result.message_id != "probe_failed"
                code = (
                    "from labcore.workbook.substitutes import create_substitute as _create\n"
                    f"{names[0]} = _create({self._exercise.name!r}, {dependency.key!r}, "
                    f"globals().get({names[0]!r}), {imitates_types and is_callable})"
                )
                step = {"code": code, "replaces": names[0]}
                steps = [(statement, step) for statement in bindings or statements[:1]]
            else:
                steps = list(self._substitute_values(dependency, bindings))
            for statement, step in steps:
                insertions[statement].append(step)
            keys += [dependency.key] if steps and not is_inexact else []
        return insertions, keys

    def _needs_blank(self, task: Task, blank: Task) -> bool:
        """Return whether the student's own function, in `task` or below it, calls for `blank`.

        A mere call of a blank function on the data is no work to follow through.
        """
        return isinstance(task.check, Function) or any(
            blank.key in self.assess_task(other).follow_through
            for other in self._exercise.get_dependencies(task)
            if isinstance(other.check, Function)
        )

    def _substitute_values(
        self, task: Task, bindings: list[Statement]
    ) -> Iterator[tuple[Statement, Json]]:
        """Yield an assignment of the right value after each binding that computes an answer."""
        assert task.check
        own_statements = self._program.statements[: self._find_positions(task)[-1]]
        origins = trace_origins(own_statements)
        for name, value in task.check.compute_answers(self._variant).items():
            if name in origins and origins[name].is_computed and value is not None:
                step = {"assign": name, "value": encode_array(np.asarray(value))}
                for statement in bindings:
                    if name in statement.bound_names and statement in own_statements:
                        yield statement, step

    def _cite_tasks(self, result: TaskResult, keys: list[str]) -> TaskResult:
        numbers = (self._exercise.get_task_number(self._exercise.get_task(key)) for key in keys)
        message = PluralMessage(
            "follow_through",
            "This task is judged as if task {numbers} were right, so that one slip costs once. "
            "Mend that task, then run the cells below it again.",
            "This task is judged as if tasks {numbers} were right, so that each slip costs once. "
            "Mend those tasks, then run the cells below them again.",
            len(keys),
            numbers=", ".join(numbers),
        )
        # The confirmation of a pass would be false of the values that the student sees.
        messages = () if result.status is Status.PASSED else result.messages
        messages = (*messages[:-1], message, *messages[-1:])
        return replace(result, messages=messages, follow_through=tuple(keys))
