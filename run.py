"""Install labcore into ./.venv if needed, then run it. Requires only Python 3.15 or newer.

python run.py start    open the lab; any other `labcore` command works likewise
python run.py test     run the tests; further arguments go to pytest
python run.py lock     pin the latest release of every dependency in constraints.txt

Older interpreters must be able to parse this file, so that they can report their version.
"""

import gettext
import hashlib
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

REQUIRED_VERSION = (3, 15)
ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "constraints.txt"
IS_STUDENT_EDITION = (ROOT / "labcore/_edition").is_dir()  # it has neither `test` nor `lock`


def get_option(name: str) -> str:
    """Return the value of the command-line option `name`, or ""."""
    match = re.search(f"^{name}[=\n](.+)", "\n".join(sys.argv), re.MULTILINE)
    return match[1] if match else ""


def find_language() -> str:
    """Return the language of --language, else of my-lab or the course. labcore is not installed."""
    if get_option("--language"):
        return get_option("--language")
    course_path = Path(get_option("--course") or ROOT / "labcore/_edition/course.toml")
    for path in (Path("my-lab/labcore.json"), course_path):
        if path.is_file():
            match = re.search(rb"""(?m)^[^\w#]*language"? *[=:] *["'](\w+)""", path.read_bytes())
            return match[1].decode() if match else "en"
    return "en"


def format_text(template: str, **parameters: object) -> str:
    """Return `template` in the user's language, as `labcore.locale.format_text` does."""
    path = ROOT / "labcore/locale" / find_language() / "commands.mo"
    if path.is_file():
        with path.open("rb") as file:
            template = gettext.GNUTranslations(file).gettext(template)
    return template.format(**parameters)


def run_module(*arguments: "str | Path") -> None:
    subprocess.run([PYTHON, "-m", *arguments], check=True, cwd=ROOT)


def create_environment() -> None:
    """Create .venv with uv in it, replacing one that another Python or directory made."""
    identity = hashlib.sha256(f"{ROOT}{sys.version_info[:2]}".encode()).hexdigest()[:12]
    marker = ENVIRONMENT / f"created-{identity}"
    if not (marker.exists() and PYTHON.exists()):
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
        run_module("pip", "install", "--quiet", "--constraint", CONSTRAINTS.name, "uv")
        marker.touch()


def install_package(extras: str) -> None:
    """Install labcore with `extras`, unless the same dependencies are already installed."""
    inputs = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    inputs += f"{ROOT}{sys.version_info[:2]}{extras}".encode()
    marker = ENVIRONMENT / f"installed-{hashlib.sha256(inputs).hexdigest()[:12]}"
    if marker.exists() and PYTHON.exists():
        return
    notice = format_text("Installing labcore into .venv. The first time takes a minute or two.")
    print(notice, flush=True)
    create_environment()
    options = ["--quiet", "--constraint", CONSTRAINTS.name]
    if not IS_STUDENT_EDITION:  # there, only the modules in use get bytecode, which saves 100 MB
        options.append("--compile-bytecode")
    run_module("uv", "pip", "install", *options, "--python", PYTHON, "--editable", f".{extras}")
    marker.touch()


def lock_dependencies() -> None:
    """Rewrite constraints.txt for all platforms, with names and versions only."""
    create_environment()
    options = ["--quiet", "--universal", "--all-extras", "--group", "install", "--upgrade"]
    options += ["--no-annotate", "--no-header", "--output-file", CONSTRAINTS.name]
    run_module("uv", "pip", "compile", *options, "--python", PYTHON, "pyproject.toml")


def main(arguments: "list[str]") -> int:
    if sys.version_info < REQUIRED_VERSION:
        sys.exit(
            format_text(
                "labcore requires Python {required} or newer, and this is Python {actual}. Install "
                "the latest Python from python.org, and run this command with it.",
                required="{}.{}".format(*REQUIRED_VERSION),
                actual="{}.{}".format(*sys.version_info[:2]),
            )
        )
    is_test = not IS_STUDENT_EDITION and arguments[:1] == ["test"]
    try:
        if arguments == ["lock"] and not IS_STUDENT_EDITION:
            lock_dependencies()
            return 0
        install_package("[test]" if is_test else "")
    except subprocess.CalledProcessError:
        sys.exit(
            format_text(
                "The installation failed for the reason above. Check the internet connection; on "
                "Debian or Ubuntu, install python3-venv. Then run this command again."
            )
        )
    pytest = ["pytest", "--nbval", "--nbval-current-env", "-n", "auto", "--dist", "loadscope"]
    pytest.append("--no-loadscope-reorder")  # the short notebooks come last, and level the workers
    command = [*pytest, *arguments[1:]] if is_test else ["labcore", *(arguments or ["--help"])]
    if is_test:  # each core already has a worker, so BLAS threads would only compete
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # each process would compile labcore again
    child = subprocess.Popen([PYTHON, "-m", *command], cwd=ROOT if is_test else None)
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:  # the child received the SIGINT too, and decides when to exit
            continue


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
