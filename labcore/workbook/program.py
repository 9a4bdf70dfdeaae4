"""A notebook's code as a list of top-level statements, and the slice of it that a task needs."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

_TRANSPARENT_MAGIC = re.compile(r"^([ \t]*)(?:%time[ \t]+|%%(?:time|capture)\b.*)", re.MULTILINE)
_OTHER_MAGIC = re.compile(r"^([ \t]*)(?:%[a-zA-Z]|!(?!=)).*", re.MULTILINE)
_MAX_SLICE_PASSES = 10  # real code needs three; this bounds the time for any code


@dataclass(frozen=True)
class Cell:
    """A code cell that has run.

    Attributes:
        source: Its code, which may hold IPython's magics.
        has_failed: Whether it raised an exception.
        is_aborted: Whether it was interrupted, exceeded a limit or crashed the kernel.
    """

    source: str
    has_failed: bool = False
    is_aborted: bool = False


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement. All names are global.

    Attributes:
        node: Its syntax tree, without comments, and without output or unused imports in its body.
        code: The source of `node`.
        bound_names: The names that it assigns, defines, imports or deletes.
        loaded_names: The names that it reads, including those in a function's body.
        is_simplified: Whether `node` lacks statements that the student wrote.
        is_output: Whether it only prints, shows or checks something.
        may_mutate: Whether it may change the objects in `loaded_names`.
        checked_key: The key of the task, if it is a call of `lab.check`.
        cell_index: The index of its cell in `Program.cells`.
    """

    node: ast.stmt
    code: str
    bound_names: frozenset[str]
    loaded_names: frozenset[str] = frozenset()
    is_simplified: bool = False
    is_output: bool = False
    may_mutate: bool = False
    checked_key: str | None = None
    cell_index: int = 0

    @property
    def is_import(self) -> bool:
        """Whether it is an import statement."""
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def star_module(self) -> str:
        """The module of `from module import *`, or ""."""
        match self.node:
            case ast.ImportFrom(str(module), [ast.alias("*")]):
                return module
        return ""

    @property
    def has_rounding(self) -> bool:
        """Whether it calls a function or method that rounds."""
        calls = (node for node in ast.walk(self.node) if isinstance(node, ast.Call))
        return any(get_callee_name(call) in ("round", "around") for call in calls)

    @property
    def is_attempt(self) -> bool:
        """Whether it is more than a placeholder. A function must read one of its parameters."""
        if isinstance(self.node, ast.FunctionDef):
            nodes = list(ast.walk(self.node))
            parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
            return any(isinstance(node, ast.Name) and node.id in parameters for node in nodes)
        value = getattr(self.node, "value", None)
        items = value.elts if isinstance(value, ast.Tuple) else [value]
        return not any(isinstance(item, ast.Constant) and item.value is ... for item in items)


def get_callee_name(call: ast.Call) -> str:
    """Return the last part of the called name, such as "solve" for `np.linalg.solve(A, b)`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _is_output(node: ast.AST) -> bool:
    if not isinstance(node, ast.Expr):
        return False
    match getattr(node.value, "func", None):
        case (
            ast.Name("print" | "pprint" | "display")
            | ast.Attribute(_, "show" | "savefig" | "pprint" | "display")
            | ast.Attribute(ast.Name("lab"))
        ):
            return True
    return not any(isinstance(child, ast.Call) for child in ast.walk(node))


def _may_mutate(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        targets = (child for target in node.targets for child in ast.walk(target))
        return any(isinstance(child, ast.Subscript | ast.Attribute) for child in targets)
    return not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def _get_checked_key(node: ast.stmt) -> str | None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("lab"), "check"), [ast.Constant(str(key))])):
            return key
    return None


def _simplify_body(statement: ast.stmt) -> bool:
    """Replace nested output and a function's unused imports by `pass`. Return whether any was."""
    nodes = list(ast.walk(statement))
    used_names = {node.id for node in nodes if isinstance(node, ast.Name)}

    def is_unneeded(node: ast.AST) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom) and isinstance(statement, ast.FunctionDef):
            return used_names.isdisjoint(a.asname or a.name.partition(".")[0] for a in node.names)
        return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _is_output(node)

    is_simplified = False
    for body in (getattr(node, field, None) for node in nodes for field in ("body", "orelse")):
        for index, child in enumerate(body if isinstance(body, list) else []):
            if is_unneeded(child):
                body[index], is_simplified = ast.Pass(), True  # type: ignore[index]
    return is_simplified


def _iterate_global_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (each for each in table.get_symbols() if each.is_global())
    for child in table.get_children():
        yield from _iterate_global_symbols(child)


def _build_statement(node: ast.stmt) -> Statement:
    if _is_output(node):
        key = _get_checked_key(node)
        return Statement(node, ast.unparse(node), frozenset(), is_output=True, checked_key=key)
    is_simplified = _simplify_body(node)
    code = ast.unparse(node)
    symbols = list(_iterate_global_symbols(symtable.symtable(code, "<cell>", "exec")))
    symbols = [symbol for symbol in symbols if not symbol.is_comp_iter()]
    bound = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    loaded = frozenset(symbol.get_name() for symbol in symbols if symbol.is_referenced())
    loaded |= bound if isinstance(node, ast.AugAssign) else set()
    return Statement(node, code, bound, loaded, is_simplified, may_mutate=_may_mutate(node))


def _split_import(node: ast.stmt) -> list[ast.stmt]:
    """Return a statement for each module of `import a, b`, so that one can fail alone."""
    return [ast.Import([alias]) for alias in node.names] if isinstance(node, ast.Import) else [node]


@lru_cache(maxsize=256)
def parse_cell(source: str) -> tuple[Statement, ...]:
    """Return the statements of a cell. One with a syntax error has a `pass` for each `def`."""
    for text in (source, _OTHER_MAGIC.sub(r"\1pass", _TRANSPARENT_MAGIC.sub(r"\1", source))):
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = [each for node in ast.parse(text).body for each in _split_import(node)]
                return tuple(map(_build_statement, nodes))
        except SyntaxError, ValueError, RecursionError, MemoryError:
            continue
    names = re.findall(r"^def (\w+)", source, re.MULTILINE)
    return tuple(Statement(ast.Pass(), "pass", frozenset([name])) for name in names)


class Program:
    """The statements of `cells`, in order. A position is an index between two statements.

    Args:
        cells: The code cells.
        star_names: The names that `from module import *` binds, by module.

    Attributes:
        cells: The code cells.
        statements: Their top-level statements.
        bound_names: Every name that a statement binds.
    """

    def __init__(
        self, cells: Sequence[Cell], star_names: Mapping[str, Iterable[str]] = frozendict()
    ) -> None:
        self.cells = cells
        self.statements = [
            replace(
                s,
                cell_index=index,
                bound_names=s.bound_names.union(star_names.get(s.star_module, ())),
            )
            for index, cell in enumerate(cells)
            for s in parse_cell(cell.source)
        ]
        self._first_indices: dict[str, int] = {}
        self._function_globals: dict[str, frozenset[str]] = {}
        for index, statement in enumerate(self.statements):
            for name in statement.bound_names:
                self._first_indices.setdefault(name, index)
            if isinstance(statement.node, ast.FunctionDef):
                names = statement.loaded_names | statement.bound_names
                self._function_globals[statement.node.name] = self._expand_calls(names)
        self.bound_names = frozenset(self._first_indices)
        variables = collect_bound_names(each for each in self.statements if not each.is_import)
        self._variables = variables - self._function_globals.keys()
        self._slices: dict[tuple[tuple[str, ...], int | None], list[Statement]] = {}

    def _expand_calls(self, names: frozenset[str]) -> frozenset[str]:
        """Return `names` with the global names of the functions among them."""
        return names.union(*(self._function_globals.get(name, ()) for name in names))

    def find_mutated_names(self, statement: Statement) -> frozenset[str]:
        """Return the variables that `statement` may change, itself or by a function it calls."""
        if not statement.may_mutate:
            return frozenset()
        return self._expand_calls(statement.loaded_names) & self._variables

    def find_bindings(self, names: Collection[str], position: int | None = None) -> list[Statement]:
        """Return the statements before `position` that bind one of `names`."""
        return [s for s in self.statements[:position] if not s.bound_names.isdisjoint(names)]

    def compute_slice(self, names: tuple[str, ...], position: int | None = None) -> list[Statement]:
        """Return the statements that may determine the values of `names` at `position`, in order.

        If a needed name is unbound at `position`, its first later binding is included, because
        the cells are out of order.
        """
        if (names, position) not in self._slices:
            selected = self._select_statements(names, position)
            self._slices[names, position] = [each for each in self.statements if each in selected]
        return self._slices[names, position]

    def _select_statements(self, names: tuple[str, ...], position: int | None) -> set[Statement]:
        earlier = self.statements[:position]
        # pyplot draws on a figure without naming it, from the cell that creates the figure.
        own_cells = {
            statement.cell_index
            for statement in self.find_bindings(names, position)
            if not isinstance(statement.node, ast.FunctionDef) and not statement.is_import
        }
        needed, modules = set(names), set[str]()
        selected: set[Statement] = set()

        def is_needed(statement: Statement) -> bool:
            if not statement.bound_names.isdisjoint(needed):
                return True
            if isinstance(statement.node, ast.ImportFrom):  # a module's functions call each other
                return statement.node.module in modules
            if self.cells[statement.cell_index].is_aborted:
                return False
            if statement.cell_index in own_cells:
                return statement.may_mutate or isinstance(statement.node, ast.Assign)
            return not self.find_mutated_names(statement).isdisjoint(needed)

        for _ in range(_MAX_SLICE_PASSES):
            previous_count = len(selected)
            indices = (self._first_indices.get(name, -1) for name in needed - vars(builtins).keys())
            later = [self.statements[index] for index in indices if index >= len(earlier)]
            for statement in [*later, *reversed(earlier)]:
                if statement not in selected and is_needed(statement):
                    selected.add(statement)
                    needed |= statement.bound_names | statement.loaded_names
                    if isinstance(statement.node, ast.ImportFrom):
                        modules.add(statement.node.module or "")
            if len(selected) == previous_count:
                return selected
        return selected.union(earlier)

    def find_check_positions(self, key: str, names: Collection[str]) -> list[int]:
        """Return the positions of `lab.check(key)` at which all of `names` are bound."""
        return [
            position
            for position, statement in enumerate(self.statements)
            if statement.checked_key == key and self._are_bound(names, position)
        ]

    def iterate_reuse_positions(
        self, names: tuple[str, ...], inputs: Iterable[str]
    ) -> Iterator[int]:
        """Yield the position before each reassignment of `names`, once all of them are bound.

        The same holds for `inputs`, which are read with them, and for a function's global names.
        """
        needed = {*names, *inputs}
        for position, statement in enumerate(self.statements):
            if not statement.bound_names.isdisjoint(needed) and self._are_bound(names, position):
                yield position
            if isinstance(statement.node, ast.FunctionDef) and statement.node.name in names:
                needed |= collect_used_names(self.compute_slice(names, position + 1))

    def _are_bound(self, names: Collection[str], position: int) -> bool:
        return all(self._first_indices.get(name, position) < position for name in names)


def collect_bound_names(statements: Iterable[Statement]) -> set[str]:
    """Return the union of the `bound_names` of `statements`."""
    return {name for statement in statements for name in statement.bound_names}


def collect_used_names(statements: Iterable[Statement]) -> set[str]:
    """Return the union of the `bound_names` and `loaded_names` of `statements`."""
    return {name for each in statements for name in each.bound_names | each.loaded_names}
