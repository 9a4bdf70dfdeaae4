"""Paths of the shipped notebooks: inside the wheel, or beside the package in a checkout."""

from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
COURSE_ROOT = (
    PACKAGE_ROOT / "_course" if (PACKAGE_ROOT / "_course").is_dir() else PACKAGE_ROOT.parent
)

LESSONS = COURSE_ROOT / "notebooks"
BLANK_EXERCISES = COURSE_ROOT / "exercises"
SOLUTIONS = COURSE_ROOT / "solutions"

COURSE_FILENAME = "course.toml"
EDITION_COURSE = PACKAGE_ROOT / "_edition" / COURSE_FILENAME  # exists only in a student edition
WORKSPACE_COURSE = Path(".labcore", "course", COURSE_FILENAME)  # relative to a workspace

SETTINGS = "labcore.json"
WORKSPACE_STATE = ".labcore"
DEFAULT_DIRECTORY = "my-lab"


def find_workspace() -> Path:
    """Return the workspace that contains the working directory, else the default one inside it."""
    cwd = Path.cwd()
    workspaces = (path for path in (cwd, *cwd.parents) if (path / SETTINGS).is_file())
    return next(workspaces, cwd / DEFAULT_DIRECTORY)


def find_workspace_root(path: Path) -> Path:
    """Return the workspace that contains the file `path`, or else the file's directory."""
    parents = path.absolute().parents
    return next((parent for parent in parents if (parent / SETTINGS).is_file()), parents[0])
