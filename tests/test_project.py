"""The manual's examples run, its links resolve, imports run one way, and the pins are complete."""

import ast
import doctest
import graphlib
import importlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = [*ROOT.glob("notebooks/**/*.py"), *ROOT.glob("exercises/**/*.py")]
LAYERS = [
    "locale",
    "files",
    "data",
    "stats",
    "ports",
    "as_printed",
    "estimators",
    "plots",
    "demos",
    "workbook",
    "rendering",
    "execution",
    "reports",
    "release",
    "submissions",
    "grading",
    "marking",
    "cli",
    "__main__",
]


def extract_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(extract_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in extract_examples(page):
        exec(example, namespace)


def test_links_resolve():
    for page in [*PAGES, *NOTEBOOKS]:
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def get_module_name(path, root=ROOT):
    return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def build_import_graph(root):
    """Map each module of `root`/labcore to those that it imports, lazily or not."""
    paths = {get_module_name(path, root): path for path in (root / "labcore").rglob("*.py")}
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        package = path.relative_to(root).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) - node.level + 1] if node.level else ()
                source = ".".join([*base, *filter(None, [node.module])])
                targets = (f"{source}.{alias.name}" for alias in node.names)
                graph[name] |= {target if target in paths else source for target in targets}
    return {name: imported & paths.keys() for name, imported in graph.items()}


def find_import_violations(root):
    """Return the imports from a higher layer, and one cycle if there is any."""
    graph = build_import_graph(root)

    def get_layer(name):
        return LAYERS.index(name.split(".")[1]) if "." in name else len(LAYERS)

    violations = [
        (name, target)
        for name, imported in graph.items()
        for target in imported
        if get_layer(target) > get_layer(name)
    ]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        violations.append(tuple(sorted(set(error.args[1]))))
    return violations


def test_imports_run_one_way():
    assert find_import_violations(ROOT) == []


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (
            {"stats/a": "from . import b", "stats/b": "lazy from .a import f"},
            ("stats.a", "stats.b"),
        ),
        ({"stats/a": "import labcore.plots.b", "plots/b": ""}, ("stats.a", "plots.b")),
    ],
    ids=["cycle", "higher layer"],
)
def test_import_violations_are_detected(tmp_path, sources, expected):
    for name, source in sources.items():
        path = tmp_path / f"labcore/{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    assert find_import_violations(tmp_path) == [tuple(f"labcore.{name}" for name in expected)]


@pytest.mark.parametrize(
    "path",
    sorted(path for path in ROOT.glob("labcore/**/*.py") if ">>> " in path.read_text()),
    ids=get_module_name,
)
def test_docstring_examples_hold(path):
    failed, attempted = doctest.testmod(importlib.import_module(get_module_name(path)))
    assert attempted and not failed


def test_constraints_pin_every_dependency():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/@]+)?", line) for line in lines)
    pins = {pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, lines)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [*names for names in project["optional-dependencies"].values()]
    for requirement in map(Requirement, [*project["dependencies"], *extras]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


def test_run_script_names_the_required_python_on_an_old_one():
    ast.parse((ROOT / "run.py").read_text(), feature_version=(3, 7))
    script = (
        "import runpy, sys, venv, subprocess, hashlib; sys.version_info = (3, 11, 0); "
        "runpy.run_path('run.py', run_name='__main__')"
    )
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert process.returncode == 1
    assert "Python 3.15 or newer, and this is Python 3.11" in process.stderr


def test_help_loads_no_library():
    script = "import sys, labcore.cli; labcore.cli.build_parser(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "labcore.cli.check" in modules
    assert {"numpy", "nbformat", "IPython"}.isdisjoint(modules)
