"""Data-flow analysis that tells a computed value from numbers typed into the code."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from labcore.workbook.probe import MAX_RECORD_SIZE
from labcore.workbook.program import Statement, get_callee_name

# Applied to literals, these compute nothing that a task asks for.
_CONVERSIONS = frozenset().union(
    ("abs", "around", "astype", "float", "float32", "float64", "norm", "round"),
    ("array", "asarray", "asmatrix", "matrix", "DataFrame", "Series", "dict", "list", "tuple"),
    ("append", "column_stack", "concatenate", "hstack", "stack", "vstack"),
    ("copy", "flatten", "ravel", "reshape", "squeeze", "transpose"),
    ("eval", "fromstring", "loads", "map", "split"),
)


@dataclass(frozen=True)
class Origin:
    """What flows into a value.

    Attributes:
        reads_data: Whether anything from outside the code does, such as `lab.data`.
        has_operation: Whether a matrix product does, or a call that is not a conversion.
        literals: The absolute values of the float literals with more than two significant digits.
    """

    reads_data: bool = False
    has_operation: bool = False
    literals: frozenset[float] = frozenset()

    def __or__(self, other: Origin) -> Origin:
        return Origin(
            self.reads_data or other.reads_data,
            self.has_operation or other.has_operation,
            self.literals | other.literals,
        )

    @property
    def is_computed(self) -> bool:
        """Whether the value is more than its literals."""
        return self.reads_data or self.has_operation

    def is_typed(self, value: np.ndarray) -> bool:
        """Return whether `value`, which has this origin, was typed rather than computed."""
        if not self.literals or value.size > MAX_RECORD_SIZE:
            return not self.is_computed
        # Code that reads the data may compare its result with a number that is close to it.
        tolerance = 0 if self.reads_data else 1e-3
        entries = np.abs(value).reshape(-1, 1)
        is_literal = np.isclose(entries, list(self.literals), rtol=tolerance, atol=0).any(axis=1)
        return not self.is_computed or bool(is_literal.mean() > 0.5)


type Origins = dict[str, Origin]


@lru_cache(maxsize=1024)
def _scan_tree(tree: ast.AST) -> tuple[Origin, frozenset[str]]:
    """Return what `tree` itself adds to a value, and the names that it reads."""
    literals, names, has_operation = set(), set(), False
    for node in ast.walk(tree):
        match node:
            case ast.Constant(float(number)) if float(f"{number:.2g}") != number:
                literals.add(number)
            case ast.Name(name, ast.Load()):
                names.add(name)
            case ast.Call() if get_callee_name(node) not in _CONVERSIONS:
                has_operation = True
            case ast.MatMult():
                has_operation = True
    return Origin(False, has_operation, frozenset(literals)), frozenset(names)


def _find_origin(tree: ast.AST, origins: Origins) -> Origin:
    origin, names = _scan_tree(tree)
    for name in names:
        origin |= origins.get(name) or Origin(reads_data=name not in vars(builtins))
    return origin


def _pair_targets(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield each target of an assignment with its own part of `value`."""
    targets, values = getattr(target, "elts", []), getattr(value, "elts", [])
    if targets and len(targets) == len(values):
        for pair in zip(targets, values, strict=True):
            yield from _pair_targets(*pair)
    else:
        yield target, value


def _update_origins(origins: Origins, statement: Statement) -> None:
    node = statement.node
    if statement.is_import:
        module = node.names[0].name if isinstance(node, ast.Import) else getattr(node, "module", "")
        reads_data = (module or "").partition(".")[0] not in ("numpy", "pandas", "json", "math")
        origins.update(dict.fromkeys(statement.bound_names, Origin(reads_data)))
    elif isinstance(node, ast.Assign) and not statement.may_mutate:
        origins |= {
            name.id: _find_origin(value, origins)
            for whole_target in node.targets
            for target, value in _pair_targets(whole_target, node.value)
            for name in ast.walk(target)
            if isinstance(name, ast.Name)
        }
    elif isinstance(node, ast.AnnAssign) and node.value:
        origins.update(dict.fromkeys(statement.bound_names, _find_origin(node.value, origins)))
    elif not statement.is_output:
        origin = _find_origin(node, origins)
        for name in statement.bound_names | _find_mutated_names(statement):
            origins[name] = origins.get(name, Origin()) | origin


def _find_mutated_names(statement: Statement) -> set[str]:
    """Return each `x` in `x[i] = …` and `x.append(…)`."""
    names = set()
    for node in ast.walk(statement.node) if statement.may_mutate else []:
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update"))
            ):
                names.add(name)
    return names


def trace_origins(statements: Iterable[Statement]) -> Origins:
    """Return the origin of each name after `statements`."""
    origins: Origins = {}
    for statement in statements:
        _update_origins(origins, statement)
    return origins


def find_computed_expressions(
    statements: Iterable[Statement], value: np.ndarray
) -> dict[Statement, list[str]]:
    """Return, by statement, the code of the computed values that it assigns or shows.

    A student may have copied `value` from one of them. Those that `value` flows into are omitted.
    """
    origins: Origins = {}
    expressions = {}
    for statement in statements:
        _update_origins(origins, statement)
        trees: list[ast.AST] = [ast.Name(name, ast.Load()) for name in statement.bound_names]
        if isinstance(node := statement.node, ast.Expr):
            trees = [node.value]
            if statement.is_output and isinstance(call := node.value, ast.Call):
                trees = [*call.args, *(keyword.value for keyword in call.keywords)]
            trees += [each.value for each in ast.walk(node) if isinstance(each, ast.FormattedValue)]
        expressions[statement] = [
            ast.unparse(tree) for tree in trees if not _find_origin(tree, origins).is_typed(value)
        ]
    return expressions
