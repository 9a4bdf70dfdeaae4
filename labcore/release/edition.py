"""The files of a student edition: the package without its instructor's half, and the course."""

import json
import re
import tomllib
from pathlib import Path, PurePosixPath

from labcore.locale import format_text, use_language
from labcore.workbook.course import Course
from labcore.workbook.course_export import export_course
from labcore.workbook.locations import (
    BLANK_EXERCISES,
    COURSE_ROOT,
    EDITION_COURSE,
    LESSONS,
    PACKAGE_ROOT,
)

# An allowlist, so that a new package or command stays private until it is listed.
INCLUDED_PATTERNS = """
    *.py
    {locale,data,stats,plots,demos,workbook,rendering,execution,reports}/**
    cli/{__init__,options,language,start,check,report,submit,reset,handouts}.py
"""
EXCLUDED_PATTERNS = """
    **/__pycache__/** **/.* **/.*/** **/*~ **/*.orig
    demos/{page.py,page_handlers.py,template/**}
    workbook/{blanks,build,model_answers,translation}.py
    locale/{catalogues.py,*/*.po,*/grading.mo}
    reports/{answer_key,defence}* reports/defence*/**
"""
EXCLUDED_DEPENDENCIES = (
    "babel",
    "jinja2",
    "markupsafe",
    "nbclient",
    "openpyxl",
    "tqdm",
    "voila",
    "xlsxwriter",
)
STUDENT_PAGES = (
    "students",
    "languages",
    "report",
    "formulas",
    "tables",
    "api",
    "plots",
    "mathematics",
    "data",
)
LOCAL_LINK = re.compile(r"!?\[(?P<text>[^\]]*)\]\((?!https?:|#)(?P<path>[^)#]+)[^)]*\)")

PYPROJECT_TEMPLATE = """\
[build-system]
requires = {build_requirements}
build-backend = "hatchling.build"

[project]
name = "labcore"
version = {version}
requires-python = {python}
dependencies = {dependencies}

[project.scripts]
labcore = "labcore.cli:main"

[project.entry-points.pytest11]
labcore = "labcore.execution.pytest_plugin"

[tool.hatch.build.targets.wheel]
packages = ["labcore"]
"""


def _matches_any(path: PurePosixPath, patterns: str) -> bool:
    """Return whether `path` matches one of the globs in `patterns`. Each may have one {a,b}."""
    for pattern in patterns.split():
        prefix, _, remainder = pattern.partition("{")
        choices, _, suffix = remainder.partition("}")
        if any(path.full_match(f"{prefix}{choice}{suffix}") for choice in choices.split(",")):
            return True
    return False


def _collect_package_files() -> dict[str, bytes]:
    files = {}
    for path in sorted(PACKAGE_ROOT.rglob("*")):
        name = PurePosixPath(path.relative_to(PACKAGE_ROOT))
        is_included = _matches_any(name, INCLUDED_PATTERNS)
        if path.is_file() and is_included and not _matches_any(name, EXCLUDED_PATTERNS):
            files[f"labcore/{name}"] = path.read_bytes()
    return files


def _collect_notebooks(course: Course) -> dict[str, bytes]:
    """Return the lessons and the set exercises, with their translations, as a wheel holds them."""

    def get_name(path: Path) -> str:
        return f"labcore/_course/{path.relative_to(COURSE_ROOT).as_posix()}"

    files: dict[str, bytes] = {}
    for lesson in sorted([*LESSONS.glob("*.ipynb"), *LESSONS.glob("??/*.ipynb")]):
        files |= {get_name(path): path.read_bytes() for path in (lesson, lesson.with_suffix(".py"))}
    for exercise in course.exercises:
        filename = f"{exercise.name}.ipynb"
        for path in [BLANK_EXERCISES / filename, *sorted(BLANK_EXERCISES.glob(f"??/{filename}"))]:
            files[get_name(path)] = path.read_bytes()
    return files


def _collect_pages(language: str) -> dict[str, bytes]:
    """Return the students' pages and any README in `language`, without links to other files."""
    names = [f"docs/{page}.md" for page in STUDENT_PAGES]
    if (COURSE_ROOT / (readme_name := f"README.{language}.md")).exists():
        names.append(readme_name)

    def read_page(name: str) -> bytes:
        directory = PurePosixPath(name).parent
        return LOCAL_LINK.sub(
            lambda link: link[0] if str(directory / link["path"]) in names else link["text"],
            (COURSE_ROOT / name).read_text(),
        ).encode()

    return {name: read_page(name) for name in names}


def _format_pyproject() -> str:
    settings = tomllib.loads((COURSE_ROOT / "pyproject.toml").read_text())
    project = settings["project"]
    dependencies = [
        requirement
        for requirement in project["dependencies"]
        if re.split(r"[^\w-]", requirement)[0] not in EXCLUDED_DEPENDENCIES
    ]
    return PYPROJECT_TEMPLATE.format(
        build_requirements=json.dumps(settings["build-system"]["requires"]),
        version=json.dumps(project["version"]),
        python=json.dumps(project["requires-python"]),
        dependencies=json.dumps(dependencies, indent=4),
    )


def _format_readme(course: Course) -> str:
    title = course.title.get("lab") or format_text("Principal components and discriminant analysis")
    paragraphs = [
        f"# {title}",
        format_text("Unpack the whole archive. With Python 3.15 or newer, in this directory:"),
        format_text(
            "    python run.py start     # asks for your name and variant, and opens the lab\n"
            "    python run.py check     # runs your exercises as the grader will\n"
            "    python run.py submit    # writes my-lab/submission.zip, which you hand in"
        ),
        format_text(
            "The first start installs the libraries into `.venv`. Your work is in `my-lab`. "
            "[The manual](docs/students.md) has the rest."
        ),
        format_text(
            "If you already have a workspace, unpack this archive over the earlier one and start "
            "again, or name the workspace: `python run.py start PATH/my-lab`. Your work is kept."
        ),
        format_text(
            "Exercises: {numbers}. Edition: {edition}.",
            numbers=", ".join(str(exercise.number) for exercise in course.exercises),
            edition=course.edition,
        ),
    ]
    if course.deadline and course.deadline.due:
        paragraphs.append(format_text("The deadline is {due}.", due=course.deadline.format_due()))
    return "\n\n".join(paragraphs) + "\n"


def collect_edition_files(course: Course) -> dict[str, bytes]:
    """Return the content of each file of the student edition of `course`, by relative path."""
    course_directory = EDITION_COURSE.parent.relative_to(PACKAGE_ROOT.parent).as_posix()
    copied_names = ("run.py", "constraints.txt", "LICENSE")
    with use_language(course.language):
        readme = _format_readme(course)
    return {
        "README.md": readme.encode(),
        "pyproject.toml": _format_pyproject().encode(),
        **{name: (COURSE_ROOT / name).read_bytes() for name in copied_names},
        **_collect_pages(course.language),
        **_collect_package_files(),
        **_collect_notebooks(course),
        **{f"{course_directory}/{name}": data for name, data in export_course(course).items()},
    }
