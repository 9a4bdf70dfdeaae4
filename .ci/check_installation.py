"""Start, check, report and grade with an installed `labcore` command, in an empty directory.

python .ci/check_installation.py PATH_TO_LABCORE
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"


def check_installation(program: str, directory: Path) -> None:
    def run_labcore(*arguments: str) -> int:
        return subprocess.run(
            [program, *arguments],
            cwd=directory,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        ).returncode

    assert run_labcore("start", "--name", "Student 01", "--variant", "0", "--no-launch") == 0
    assert len(list(directory.glob("my-lab/notebooks/*.ipynb"))) == 7
    assert run_labcore("check") == 1, "untouched exercises must not pass"

    shutil.copytree(SOLUTIONS, directory / "my-lab/exercises", dirs_exist_ok=True)
    assert run_labcore("check") == 0
    assert run_labcore("report") == 0
    assert "<math" in (directory / "my-lab/report.html").read_text()

    shutil.copytree(directory / "my-lab/exercises", directory / "class/Student 01")
    assert (
        run_labcore("grade", "class", *([] if sys.platform == "linux" else ["--unconfined"])) == 0
    )
    with (directory / "grades/gradebook.csv").open(encoding="utf-8-sig") as gradebook:
        (row,) = csv.DictReader(gradebook)
    assert (row["student"], float(row["score"])) == ("Student 01", 44), row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        check_installation(str(Path(sys.argv[1]).absolute()), Path(temporary_directory))
    print(f"{sys.argv[1]} starts, checks, reports and grades")
