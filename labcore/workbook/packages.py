"""A warning of packages that a task needs and that the grader may lack."""

import ast
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from labcore.locale import Message
from labcore.workbook.assessment import get_answer_names
from labcore.workbook.program import Program, Statement
from labcore.workbook.results import Status, TaskResult
from labcore.workbook.task import Exercise

# The standard library, and the dependencies of labcore that a notebook has a use for.
_PROVIDED_MODULES = sys.stdlib_module_names.union(
    ("labcore", "numpy", "scipy", "pandas", "IPython", "ipywidgets", "tqdm"),
    ("matplotlib", "mpl_toolkits", "pylab", "PIL"),
)


def _find_extra_modules(statements: Iterable[Statement]) -> set[str]:
    modules: set[str] = set()
    for statement in statements:
        for node in ast.walk(statement.node) if "import" in statement.code else ():
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules} - _PROVIDED_MODULES


def describe_extra_packages(
    exercise: Exercise, program: Program, results: Mapping[str, TaskResult], directory: Path
) -> list[Message]:
    """Return a warning for each package, not installed with labcore, that a passed task uses.

    Args:
        exercise: The exercise that `program` solves.
        program: The notebook's code.
        results: The tasks' results, by key.
        directory: The tree that holds the student's own modules, which are not packages.
    """
    modules = _find_extra_modules(program.statements)
    if modules:
        modules -= {
            part for path in directory.rglob("*.py") for part in (path.stem, path.parent.name)
        }
    numbers: dict[str, list[str]] = {}
    for task in exercise.automatic_tasks if modules else ():
        if results[task.key].status is Status.PASSED:
            statements = program.compute_slice(get_answer_names(task))
            for module in _find_extra_modules(statements) & modules:
                numbers.setdefault(module, []).append(exercise.get_task_number(task))
    return [
        Message(
            "extra_package",
            "The package `{package}` is not installed with labcore, so the grader may lack it. A "
            "task that cannot run without it then waits for an instructor. It is used in: "
            "{numbers}.",
            package=module,
            numbers=", ".join(task_numbers),
        )
        for module, task_numbers in sorted(numbers.items())
    ]
