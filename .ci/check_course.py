"""Run a whole term in an empty directory, from `course.toml` to Moodle's filled worksheet.

python .ci/check_course.py PATH_TO_LABCORE

The student edition installs itself, so this needs the package index.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"
COURSE = """
exercises = [1, 2]

[title]
institution = "Example University"

[points.01]
sorted_eigen = 1.5
conclusion = 4

[points.02]
conclusion = 0
iris = 1.5

[deadline]
due = 2026-12-21T18:00:00+03:00
penalty_per_day = 0.1
max_penalty = 0.5

[data]
sample = "data/sample_{variant}.xlsx"
pair = "data/pair_{variant}.csv"
group_column = "site"
"""
AUTOMATIC_POINTS, MAX_POINTS, CONCLUSION_MARK = 20, 24, 1
STUDENT_NAME = "Студент 01"  # namesakes, told apart by their participant numbers
WORKSHEET_HEADER = [
    "Идентификатор",
    "Полное имя",
    "Адрес электронной почты",
    "Статус",
    "Оценка",
    "Максимальная оценка",
    "Оценка может быть изменена",
    "Последнее изменение (ответ)",
    "Последнее изменение (оценка)",
    "Отзыв в виде комментария",
]
# By participant number, which is also the variant. The second is 2 days and 3 hours late.
SUBMITTED_TIMES = {3: "пятница, 18 декабря 2026, 09:15", 4: "среда, 23 декабря 2026, 21:00"}
LATE_PENALTIES = {3: 0, 4: 0.3}
LAST_GRADED_TIMES = {3: "вторник, 22 декабря 2026, 11:00", 4: "-"}


def run_program(*command: str | Path, cwd: Path, expected_code: int = 0) -> str:
    hidden_names = ("PYTHONPATH", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if name not in hidden_names}
    process = subprocess.run(
        command,
        cwd=cwd,
        env=environment | {"XDG_STATE_HOME": str(cwd / ".state")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert process.returncode == expected_code, (command, process.stdout, process.stderr)
    return process.stdout


def write_course(directory: Path) -> None:
    (directory / "data").mkdir(parents=True)
    (directory / "course.toml").write_text(COURSE)
    for variant in SUBMITTED_TIMES:
        rng = np.random.default_rng(variant)
        values = (rng.normal(size=(70, 3)) @ rng.normal(size=(3, 3)) + 20).round(2)
        table = pd.DataFrame(values, columns=["length", "width", "mass"])
        table[:40].to_excel(directory / f"data/sample_{variant:02}.xlsx", index=False)
        table.loc[30:] += [2, -1, 0]
        table["site"] = ["north"] * 30 + ["south"] * 40
        table.to_csv(directory / f"data/pair_{variant}.csv", sep=";", decimal=",", index=False)


def solve_exercise(path: Path) -> None:
    """Type the model code and answers into the cells of the student's `.ipynb` at `path`."""
    notebook = json.loads(path.read_bytes())
    solution = json.loads((SOLUTIONS / path.name).read_bytes())
    sources = ["".join(cell["source"]) for cell in solution["cells"]]
    sources = [source for source in sources if "<!-- rubric:" not in source]
    for cell, source in zip(notebook["cells"], sources, strict=True):
        if "BEGIN SOLUTION" in source or "<!-- answer:" in source:
            cell["source"] = source
    path.write_text(json.dumps(notebook))


def submit_work(edition: Path, variant: int) -> bytes:
    """Start, solve, check and submit in the unpacked student `edition`, and return the zip."""
    run_py = (Path(sys.base_prefix, "bin/python3"), "run.py")
    workspace = edition / f"lab-{variant}"
    options = ("--name", STUDENT_NAME, "--variant", str(variant), "--no-launch")
    run_program(*run_py, "start", workspace, *options, cwd=edition)
    run_program(*run_py, "key", "3", cwd=edition, expected_code=2)
    notebooks = sorted(workspace.glob("exercises/*.ipynb"))
    assert [path.name[:2] for path in notebooks] == ["01", "02"]
    assert "(1.5 points)" in notebooks[0].read_text()
    for path in notebooks:
        solve_exercise(path)
    output = run_program(*run_py, "check", workspace, cwd=edition)
    assert f"{AUTOMATIC_POINTS} of {AUTOMATIC_POINTS} points" in output, output
    output = run_program(*run_py, "submit", workspace, cwd=edition)
    assert "Unfinished" not in output, output
    with zipfile.ZipFile(workspace / "submission.zip") as archive:
        report = archive.read("report.html").decode()
    assert "Example University" in report and "Sample X for discriminant factors, 30 rows" in report
    return (workspace / "submission.zip").read_bytes()


def write_moodle_export(directory: Path, submissions: dict[int, bytes]) -> None:
    with zipfile.ZipFile(directory / "moodle.zip", "w") as archive:
        for number, content in submissions.items():
            prefix = f"{STUDENT_NAME}_{number}_assignsubmission_file"
            archive.writestr(f"{prefix}/submission.zip", content)
    with (directory / "worksheet.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([WORKSHEET_HEADER, *map(build_worksheet_row, submissions)])


def build_worksheet_row(number: int) -> list[str]:
    identity = [f"Участник{number}", STUDENT_NAME, f"student{number}@example.com"]
    times = [SUBMITTED_TIMES[number], LAST_GRADED_TIMES[number]]
    return [*identity, "Отправлено для оценивания -  - ", "", "100,00", "Да", *times, ""]


def mark_written_answers(path: Path) -> None:
    workbook, marked_count = openpyxl.load_workbook(path), 0
    for sheet in workbook:
        header, *rows = sheet.iter_rows()
        for row in rows:
            cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
            if "question" in cells and "Conclusion" in str(cells["question"].value):
                cells["mark"].value = CONCLUSION_MARK
                marked_count += 1
    assert marked_count == len(SUBMITTED_TIMES), "a task at 0 points is not marked"
    workbook.save(path)


def check_worksheet(path: Path) -> None:
    assert path.read_bytes().startswith("\ufeff".encode())
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == WORKSHEET_HEADER
    for row, number in zip(rows, SUBMITTED_TIMES, strict=True):
        expected = build_worksheet_row(number)
        score = (AUTOMATIC_POINTS + CONCLUSION_MARK) * (1 - LATE_PENALTIES[number])
        assert abs(float(row[4]) - 100 * score / MAX_POINTS) < 0.01, row
        assert row[:4] + row[5:8] == expected[:4] + expected[5:8], row
        assert row[8] == {3: "2026-12-22T11:00:00+03:00", 4: "-"}[number], row
        assert row[9], "the comment is filled in"


def check_course(program: Path, directory: Path) -> None:
    instructor, edition = directory / "instructor", directory / "student"
    write_course(instructor)
    run_program(program, "release", "--course", "course.toml", "--out", "lab.zip", cwd=instructor)
    with zipfile.ZipFile(instructor / "lab.zip") as archive:
        archive.extractall(edition)
    submissions = {variant: submit_work(edition, variant) for variant in SUBMITTED_TIMES}
    write_moodle_export(instructor, submissions)

    grade = (program, "grade", "moodle.zip", "--course", "course.toml", "--roster", "worksheet.csv")
    grade += () if sys.platform == "linux" else ("--unconfined",)
    run_program(*grade, cwd=instructor)
    mark_written_answers(instructor / "grades/marking.xlsx")
    run_program(*grade, cwd=instructor)
    check_worksheet(instructor / "grades/moodle/grades.csv")
    with zipfile.ZipFile(instructor / "grades/moodle/feedback.zip") as archive:
        assert len(archive.namelist()) == len(submissions)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        check_course(Path(sys.argv[1]).absolute(), Path(temporary_directory))
    print(f"{sys.argv[1]} releases a course, and grades it back into Moodle's worksheet")
