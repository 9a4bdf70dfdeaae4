"""Wall time of each command, each lesson's Run All, and each check in a notebook.

python benchmarks/commands.py
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labcore.workbook.locations import BLANK_EXERCISES, LESSONS, SOLUTIONS

REPEAT_COUNT = 3
START_COMMAND = "start --name Student --variant 0 --no-launch"
COMMANDS = [
    "--help",
    "key 1-30",
    "check my-lab/exercises/02_discriminant_factors.ipynb",
    "check",
    *(f"report --output report.{extension}" for extension in ("html", "pdf", "docx")),
    "handouts",
]


def measure_command(command: str, directory: Path) -> float:
    start_time = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "labcore", *command.split()],
        cwd=directory,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - start_time


def measure_cells(path: Path) -> list[tuple[str, float]]:
    """Return each code cell's source and its duration in seconds, as reported by a new kernel."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()

    def get_duration(times: dict[str, str]) -> float:
        busy, idle = (datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle"))
        return (idle - busy).total_seconds()

    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [(cell.source, get_duration(cell.metadata.execution)) for cell in code_cells]


def main() -> None:
    print("| Operation | Seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        start_seconds = measure_command(START_COMMAND, directory)
        print(f"| `labcore start`, new workspace | {start_seconds:.2f} |")
        shutil.copytree(SOLUTIONS, directory / "my-lab/exercises", dirs_exist_ok=True)
        for command in COMMANDS:
            median = statistics.median(
                measure_command(command, directory) for _ in range(REPEAT_COUNT)
            )
            print(f"| `labcore {command}` | {median:.2f} |")
    for lesson in sorted(LESSONS.glob("*.ipynb")):
        totals = [sum(seconds for _, seconds in measure_cells(lesson)) for _ in range(REPEAT_COUNT)]
        print(f"| Run All, `{lesson.stem}` | {statistics.median(totals):.1f} |")
    exercises = [*SOLUTIONS.glob("*.ipynb"), *BLANK_EXERCISES.glob("*.ipynb")]
    cells = [cell for path in exercises for cell in measure_cells(path)]
    checks = [seconds for source, seconds in cells if source.startswith("lab.check")]
    print(f"| `lab.check`, median | {statistics.median(checks):.3f} |")
    print(f"| `lab.check`, slowest | {max(checks):.3f} |")


if __name__ == "__main__":
    main()
