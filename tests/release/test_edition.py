"""The student edition: what it leaves out, and that the remainder is complete."""

import ast
import json
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import entry_points, packages_distributions

import pytest
from courses import run_labcore, write_course
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labcore.locale import list_languages, set_language
from labcore.workbook.blanks import SOLUTION_BLOCK
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import COURSE_ROOT, SOLUTIONS
from labcore.workbook.model_answers import get_model_answer, get_rubric
from labcore.workbook.notebook_io import read_notebook

PHRASE_LENGTH = 10  # words; a formula or a shorter phrase may well occur in the answer's lesson


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    directory = tmp_path_factory.mktemp("release")
    path = write_course(directory, "exercises = [1, 2, 3, 5]  # a private remark")
    assert run_labcore("release", "--course", path, "--out", directory / "lab.zip") == 0
    with zipfile.ZipFile(directory / "lab.zip") as archive:
        archive.extractall(directory / "lab")
    return directory / "lab"


def collect_strings(value):
    if isinstance(value, dict | list):
        children = value.values() if isinstance(value, dict) else value
        return [text for child in children for text in collect_strings(child)]
    return [value] if isinstance(value, str) else []


def normalize_text(text):
    """Return the words of `text`, so that wrapping, comment signs and quotes hide no match."""
    return " ".join(re.findall(r"\w+", text))


@pytest.fixture(scope="module")
def texts(edition):
    """The words of every file, by path. JSON is decoded, which covers the stored outputs."""
    contents = {p: p.read_text(errors="replace") for p in edition.rglob("*") if p.is_file()}
    for path, text in contents.items():
        if path.suffix in (".ipynb", ".json"):
            contents[path] = " ".join(collect_strings(json.loads(text)))
    return {path.relative_to(edition): normalize_text(text) for path, text in contents.items()}


def list_phrases(text):
    words = normalize_text(text).split()
    starts = range(len(words) - PHRASE_LENGTH + 1)
    return [" ".join(words[start : start + PHRASE_LENGTH]) for start in starts]


@pytest.mark.parametrize("language", list_languages())
def test_no_file_has_a_model_answer_or_a_rubric(texts, language):
    set_language(language)
    phrases = set()
    for exercise in load_default_course().exercises:
        for task in (task for task in exercise.tasks if task.is_manual):
            items = [item.text for item in get_rubric(exercise, task).items]
            assert items
            for text in (get_model_answer(exercise, task), *items):
                for prose in re.split(r"\$+[^$]+\$+", text):
                    phrases.update(list_phrases(prose))
    assert len(phrases) > 500
    for path, text in texts.items():
        assert phrases.intersection(list_phrases(text)) == set(), path


def test_no_file_has_a_solved_cell(texts):
    cells = [cell for path in SOLUTIONS.rglob("*.ipynb") for cell in read_notebook(path).cells]
    solved = [cell.source for cell in cells if SOLUTION_BLOCK.search(cell.source)]
    bodies = [re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION.*", "", source) for source in solved]
    assert len(bodies) > 25
    for path, text in texts.items():
        assert "BEGIN SOLUTION" not in text and "a private remark" not in text, path
        assert not [body for body in map(normalize_text, bodies) if body in text], path


def test_only_set_exercises_and_student_code_are_included(edition):
    names = [path.name[:2] for path in sorted(edition.glob("labcore/_course/exercises/*.ipynb"))]
    assert names == ["01", "02", "03", "05"]
    pattern = (
        r"solution|grad|mark(ing)?\b|submissions|similar|defence|key|model_answers|release|\.po$"
    )
    paths = [path.relative_to(edition).as_posix() for path in edition.rglob("*")]
    assert [path for path in paths if re.search(pattern, path)] == []


def list_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_dependencies_are_exactly_those_that_the_edition_imports(edition):
    def read_dependencies(root):
        project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
        return {canonicalize_name(Requirement(text).name) for text in project["dependencies"]}

    def has_module(root, name):
        path = root.joinpath(*name.split("."))
        return path.with_suffix(".py").is_file() or (path / "__init__.py").is_file()

    modules = {name for path in edition.rglob("*.py") for name in list_imported_modules(path)}
    assert [m for m in modules if has_module(COURSE_ROOT, m) and not has_module(edition, m)] == []
    distributions = packages_distributions()
    names = (name for module in modules for name in distributions.get(module.split(".")[0], ()))
    packs = entry_points(group="jupyterlab.languagepack")  # JupyterLab imports these
    imported = set(map(canonicalize_name, [*names, *(pack.dist.name for pack in packs)]))
    assert read_dependencies(edition) == read_dependencies(COURSE_ROOT) & imported


def test_links_resolve(edition):
    for page in [edition / "README.md", *edition.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def test_edition_knows_its_course_and_has_only_student_commands(edition):
    script = (
        "from labcore.cli import build_parser, options; "
        "print(*(exercise.number for exercise in options.resolve_course(None).exercises)); "
        "print(*build_parser()._subparsers._group_actions[0].choices)"
    )
    output = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=edition, text=True)
    numbers, commands = map(str.split, output.splitlines())
    assert numbers == ["1", "2", "3", "5"]
    assert set(commands) == {"start", "check", "report", "submit", "reset", "handouts"}
