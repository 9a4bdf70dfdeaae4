"""The features of code and of text that survive renaming, comments and layout."""

import ast
import builtins
import re
import warnings
import zlib
from contextlib import suppress
from functools import cache
from itertools import pairwise

MAX_SOURCE_LENGTH = 20_000  # characters of one task that are compared
WORD = re.compile(r"[^\W\d_]+")  # not a number, which a copy adjusts to its own variant

type Shape = tuple[int, int, int]  # hashes of an expression's tree, cut at depths 1, 2 and 3

_BUILTIN_NAMES = frozenset(dir(builtins)) - {"_"}
_MODULE_NAMES = frozenset({"np", "numpy", "linalg", "scipy", "plt", "pd", "labcore", "math"})
_OUTPUT_CALL = re.compile(r"print|display|show|check|hint")
_IPYTHON_LINE = re.compile(r"(?m)^([ \t]*)[%!](?=[%a-z]).*")
_IGNORED_FIELDS = frozenset({"ctx", "op", "ops", "annotation", "returns", "type_params"})


@cache
def _hash_label(label: str) -> int:
    return zlib.crc32(label.encode(errors="replace"))  # `hash` of a str differs between processes


_VARIABLE: Shape = (0, 0, 0)


class _FeatureExtractor:
    """Hashes the subtrees of a program. A variable stands for the expression assigned to it."""

    def __init__(self, follows_variables: bool) -> None:
        self.occurrences: list[tuple[int, int]] = []
        self._follows_variables = follows_variables
        self._shapes: dict[str, Shape] = {}
        self._module_names = set(_MODULE_NAMES)
        self._line = 1

    def _add_node(self, label: str, children: list[Shape]) -> Shape:
        root = _hash_label(label)
        if not children:
            return root, root, root
        roots, shallow, _ = zip(*children, strict=True)
        shape = root, hash((root, roots)), hash((root, shallow))
        self.occurrences += (shape[1], self._line), (shape[2], self._line)
        return shape

    def _is_module(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self._module_names

    def _bind_target(self, target: ast.expr, shape: Shape) -> None:
        if isinstance(target, ast.Name):
            if self._follows_variables:
                self._shapes[target.id] = shape
        elif isinstance(target, ast.Tuple | ast.List):
            for index, element in enumerate(target.elts):
                self._bind_target(element, self._add_node(f"item {index}", [shape]))
        else:
            self._add_node("store", [self.visit_node(target), shape])

    def _visit_assignment(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Tuple(elts=targets), ast.Tuple(elts=values) if len(targets) == len(values):
                pairs = list(zip(targets, map(self.visit_node, values), strict=True))
            case _:
                pairs = [(target, self.visit_node(value))]
        for element, shape in pairs:
            self._bind_target(element, shape)

    def _visit_call(self, node: ast.Call) -> Shape:
        """Hash a call, so that `np.mean(X)`, `numpy.mean(X)` and `X.mean()` are equal."""
        function, arguments = node.func, node.args
        if isinstance(function, ast.Attribute):
            name = function.attr
            arguments = (
                arguments if self._is_module(function.value) else [function.value, *arguments]
            )
        else:
            name = getattr(function, "id", "")
            name = name if name in _BUILTIN_NAMES or name == "display" else "call"
        if _OUTPUT_CALL.fullmatch(name):
            return _VARIABLE
        children = [self.visit_node(argument) for argument in arguments]
        keywords = [
            self._add_node(f"{'' if name == 'call' else k.arg}=", [self.visit_node(k.value)])
            for k in node.keywords
        ]
        return self._add_node(name, children + sorted(keywords))

    def visit_node(self, node: ast.AST) -> Shape:
        """Record the features of `node`, and return its shape."""
        match node:
            case ast.Name():
                return self._shapes.get(node.id, _VARIABLE)
            case ast.Constant():
                is_text = isinstance(node.value, str | bytes)
                return self._add_node("text" if is_text else repr(node.value), [])
            case ast.Call():
                return self._visit_call(node)
            case ast.Attribute():
                is_module = self._is_module(node.value)
                return self._add_node(node.attr, [] if is_module else [self.visit_node(node.value)])
            case ast.BinOp():
                operands = [self.visit_node(node.left), self.visit_node(node.right)]
                if isinstance(node.op, ast.Add | ast.Mult):
                    operands.sort()
                return self._add_node(type(node.op).__name__, operands)
            case ast.JoinedStr():
                return self._add_node("text", [])
            case ast.Import() | ast.ImportFrom():
                self._module_names.update(alias.asname for alias in node.names if alias.asname)
                return _VARIABLE
        self._line = getattr(node, "lineno", self._line)
        match node:
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target) if node.value:
                self._visit_assignment(target, node.value)
                return _VARIABLE
            case ast.Expr() | ast.Return() if node.value:
                return self.visit_node(node.value)
            case ast.FunctionDef():
                outer_shapes, self._shapes = self._shapes, {}
                for statement in node.body:
                    self.visit_node(statement)
                self._shapes = outer_shapes
                return _VARIABLE
        children = []
        for field in node._fields:
            if field not in _IGNORED_FIELDS:
                value = getattr(node, field, None)
                for child in value if isinstance(value, list) else (value,):
                    if isinstance(child, ast.stmt):  # the order of statements is no feature
                        self.visit_node(child)
                    elif isinstance(child, ast.AST):
                        children.append(self.visit_node(child))
                    elif isinstance(node, ast.Slice):
                        children.append(self._add_node("None", []))
        operator = getattr(node, "op", None) or getattr(node, "ops", [node])[0]
        return self._add_node(f"{type(node).__name__} {type(operator).__name__}", children)


def _parse_statements(source: str) -> list[ast.stmt]:
    """Return the statements of `source`, or of those of its lines that parse."""
    with warnings.catch_warnings(action="ignore"):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.parse(_IPYTHON_LINE.sub(r"\1pass", source)).body
        statements = []
        for index, line in enumerate(source.split("\n")):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                statements += ast.increment_lineno(ast.parse(line.strip()), index).body
        return statements


def locate_code_features(source: str, follows_variables: bool = True) -> list[tuple[int, int]]:
    """Return the hashes of the small subtrees of `source`, each with the number of its line.

    Names, strings, comments, layout, output calls and the order of statements do not count.

    Args:
        source: Python, which may hold IPython commands and syntax errors.
        follows_variables: Whether a variable stands for its value, so that neither adding nor
            removing an intermediate variable changes the features.
    """
    extractor = _FeatureExtractor(follows_variables)
    for statement in _parse_statements(source[:MAX_SOURCE_LENGTH]):
        with suppress(RecursionError, ValueError):  # too deep, or an integer too long for `repr`
            extractor.visit_node(statement)
    return extractor.occurrences


def extract_code_features(source: str, follows_variables: bool = True) -> set[int]:
    """Return the distinct features that `locate_code_features` finds."""
    return {feature for feature, _ in locate_code_features(source, follows_variables)}


def extract_text_features(text: str) -> set[str]:
    """Return the pairs of adjacent words of `text`."""
    return set(map(" ".join, pairwise(WORD.findall(text[:MAX_SOURCE_LENGTH].casefold()))))
