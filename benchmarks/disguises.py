"""Seeded disguises of copied code. Each level adds to the one before.

1. New names, comments and layout.
2. Other strings and figure sizes, reordered statements, prints and unused variables.
3. Intermediate variables added and removed, swapped operands, functions for methods and back.
4. Other idioms: `np.dot` for `@`, `shape[0]` for `len`, `concatenate` for `vstack`, and so on.
"""

import ast
import re
from random import Random

METHOD_NAMES = {"mean", "sum", "max", "std", "argsort"}
IDIOMS = (
    (r"\blen\((\w+)\)", r"\1.shape[0]"),
    (r"\b(\w+)\.shape\[0\]", r"len(\1)"),
    (r"np\.vstack", "np.concatenate"),
    (r"np\.eye", "np.identity"),
    (r"\b(\w+)\.T\b", r"np.transpose(\1)"),
    (r"np\.cov\((\w+), rowvar=False\)", r"np.cov(\1.T)"),
    (r"(?<=[(,=] )(\w+) @ (\w+)(?=[,)\n])", r"np.dot(\1, \2)"),
    (r"\(axis=0\)", "(0)"),
    (r"1e-08", "1e-09"),
)


def list_names(node: ast.AST, context: type = ast.expr_context) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)]


class ExpressionRewriter(ast.NodeTransformer):
    def __init__(self, level: int, rng: Random, new_names: dict[str, str]) -> None:
        self.level, self.rng, self.new_names = level, rng, new_names

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.new_names.get(node.id, node.id), node.ctx)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if self.level >= 3 and isinstance(node.op, ast.Add | ast.Mult) and self.rng.random() < 0.5:
            node.left, node.right = node.right, node.left
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        for keyword in node.keywords if self.level >= 2 else ():
            if keyword.arg == "figsize":
                keyword.value = ast.Constant((self.rng.randint(7, 16), self.rng.randint(4, 7)))
            elif keyword.arg in ("xlabel", "ylabel", "title", "label"):
                keyword.value = ast.Constant(f"axis {self.rng.randint(1, 9)}")
        function = node.func
        if self.level >= 3 and getattr(function, "attr", "") in METHOD_NAMES:
            if ast.unparse(function.value) == "np":
                function.value = node.args.pop(0)
            else:
                node.args.insert(0, function.value)
                function.value = ast.Name("np")
        return node


class Inliner(ast.NodeTransformer):
    def __init__(self, name: str, value: ast.expr) -> None:
        self.name, self.value = name, value

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self.value if node.id == self.name else node


def rewrite_block(body: list[ast.stmt], level: int, rng: Random, is_local: bool) -> list[ast.stmt]:
    """Return `body` with statements inlined, extracted, swapped and added."""
    result: list[ast.stmt] = []
    for index, statement in enumerate(body):
        match statement, result[-1:]:
            case ast.FunctionDef(), _:
                statement.body = rewrite_block(statement.body, level, rng, True)
                result.append(statement)
                continue
            case ast.Assign() | ast.Return(), [ast.Assign(targets=[ast.Name(id=name)])]:
                use_count = sum(list_names(later).count(name) for later in body[index:])
                is_used_once = use_count == list_names(statement, ast.Load).count(name) == 1
                if level >= 3 and is_local and is_used_once and rng.random() < 0.6:
                    statement = Inliner(name, result.pop().value).visit(statement)
        value = getattr(statement, "value", None)
        if level >= 3 and isinstance(value, ast.BinOp) and rng.random() < 0.6:
            name = f"part{rng.randrange(1000)}"
            result.append(ast.Assign([ast.Name(name, ast.Store())], value.left, lineno=0))
            value.left = ast.Name(name)
        result.append(statement)
        if len(result) > 1 and all(isinstance(s, ast.Assign) for s in result[-2:]):
            first, second = result[-2:]
            written = {*list_names(first, ast.Store), *list_names(second, ast.Store)}
            if not written & set(list_names(first)) & set(list_names(second)):
                result[-2:] = rng.sample(result[-2:], 2)
        if (names := list_names(statement, ast.Store)) and isinstance(statement, ast.Assign):
            template = rng.choice(["print({})", "unused = np.shape({})", *[""] * 8])
            result += ast.parse(template.format(names[0])).body
    return result


def disguise_code(source: str, level: int, rng: Random) -> str:
    """Return one task's `source` disguised at `level`, from 1 to 4. It is compared, never run."""
    tree = ast.parse(source)
    new_names = {name: f"value{rng.randrange(10**6)}" for name in list_names(tree, ast.Store)}
    tree = ExpressionRewriter(level, rng, new_names).visit(tree)
    if level >= 2:
        tree.body = rewrite_block(tree.body, level, rng, False)
    text = ast.unparse(tree) + "\n"
    for pattern, replacement in IDIOMS if level >= 4 else ():
        text = re.sub(pattern, replacement, text) if rng.random() < 0.5 else text
    return "\n".join(
        line + rng.choice(["", "", "\n", "  # next step"]) for line in text.split("\n")
    )
