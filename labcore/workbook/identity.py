"""The student's name and variant in a notebook's code, which is parsed and never run."""

import ast
import json
import re
import warnings
from collections.abc import Iterator

lazy from nbformat import NotebookNode

lazy from labcore.data.variants import parse_variant_number

IDENTITY_WORD = re.compile(r"\b(NAME|VARIANT|open_exercise)\b")
ASSIGNMENT = re.compile(r"^(NAME|VARIANT) *(?::[^=\n]*)?=(?!=)(.{1,500})$", re.MULTILINE)
MAX_SOURCE_LENGTH = 100_000  # of a cell that is parsed as a whole


def _parse_statements(source: str) -> list[ast.stmt] | None:
    if len(source) > MAX_SOURCE_LENGTH:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def _iterate_statements(source: str) -> Iterator[ast.stmt]:
    """Yield the top-level statements; line by line if `source` has a magic or a syntax error."""
    if (statements := _parse_statements(source)) is not None:
        yield from statements
        return
    for line in filter(IDENTITY_WORD.search, source.split("\n")):
        statements = _parse_statements(line)
        if statements is None and (match := ASSIGNMENT.match(line)):  # 007, or an unquoted name
            statements = _parse_statements(f"{match[1]} = {match[2].partition('#')[0].strip()!r}")
        yield from statements or ()


def _iterate_bindings(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target, value:
        case ast.Name(name), _:
            yield name, value
        case ast.Tuple(targets), ast.Tuple(values):
            for pair in zip(targets, values, strict=False):
                yield from _iterate_bindings(*pair)


def _evaluate_constant(node: ast.expr | None, variables: dict[str, object]) -> object:
    """Return the value of a literal or of a variable that holds one, an unquoted word, or None."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return variables.get(name, name if name not in ("NAME", "VARIANT") else None)
        case ast.Call(ast.Name("int" | "str"), [argument], []):
            return _evaluate_constant(argument, variables)
    return None


def read_identity(notebook: NotebookNode) -> tuple[str, int | None]:
    """Return the name and variant that the code passes to `open_exercise`, or else last assigns.

    Returns:
        The name, or "" if there is none, and the variant, or None if it cannot be read.
    """
    variables: dict[str, object] = {}
    arguments: dict[str, object] = {}
    for cell in notebook.cells:
        if cell.cell_type != "code" or not IDENTITY_WORD.search(cell.source):
            continue
        for statement in _iterate_statements(cell.source):
            match statement:
                case ast.Assign(value=ast.Call(function, args, keywords)) if "open_exercise" in (
                    getattr(function, "attr", None),
                    getattr(function, "id", None),
                ):
                    nodes = dict(zip(("exercise", "variant", "name"), args, strict=False))
                    nodes |= {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
                    arguments = {
                        key: _evaluate_constant(node, variables) for key, node in nodes.items()
                    }
                case ast.Assign([*targets], value):
                    for target in targets:
                        for name, node in _iterate_bindings(target, value):
                            variables[name] = _evaluate_constant(node, variables)
                case ast.AnnAssign(ast.Name(name), value=node) if node:
                    variables[name] = _evaluate_constant(node, variables)
    student = " ".join(str(arguments.get("name") or variables.get("NAME") or "").split())
    try:
        return student, parse_variant_number(arguments.get("variant", variables.get("VARIANT")))
    except ValueError:
        return student, None


def write_identity(notebook: NotebookNode, student: str | None, variant: int | None) -> None:
    """Set `NAME` and `VARIANT` in the code of `notebook`, in place. None keeps the value."""
    values = {"NAME": student, "VARIANT": variant}

    def format_assignment(match: re.Match[str]) -> str:
        value = values[match[1]]
        literal = json.dumps(value, ensure_ascii=False)
        return match[0] if value is None else f"{match[1]} = {literal}"

    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = ASSIGNMENT.sub(format_assignment, cell.source)
            if "open_exercise(" in cell.source:
                break  # a later cell may reuse the names
