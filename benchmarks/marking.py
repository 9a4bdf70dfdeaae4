"""The latency of `labcore mark` in Chromium, for a class that has submitted every exercise.

    python benchmarks/marking.py [--students 600] [--answers 100]

One solved submission is graded, and its record is copied for each student, with another variant
and reworded answers. Half of the questions are already marked. A key's latency runs from its
keydown event to the first frame after the screen, with its figure, is complete.
"""

import argparse
import csv
import os
import random
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from grading_class import COURSE, LABCORE, personalise_notebook, read_solution, write_notebook
from playwright.sync_api import Page, sync_playwright

from labcore.grading import grade_class
from labcore.grading.mark_store import open_mark_store
from labcore.grading.marks import MarkKey
from labcore.grading.pipeline import republish_results
from labcore.grading.students import StudentRecord
from labcore.submissions.models import STATE_DIRECTORY

VIEWPORT = {"width": 1366, "height": 768}
QUESTION = "01_principal_factors/conclusion"  # has a figure, and the most numbers to compare
RECORD_LATENCIES = """
window.latencies = [];
async function waitUntilPainted() {
  while (document.body?.ariaBusy !== "false") await new Promise((resolve) => setTimeout(resolve));
  await Promise.all([...document.querySelectorAll(".figures img")].map((img) => img.decode()));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now();
}
window.firstScreenTime = waitUntilPainted();
addEventListener("keydown", ({ timeStamp }) => {
  latencies.push(waitUntilPainted().then((time) => time - timeStamp));
});
"""


def reword_answer(answer: str, rng: random.Random) -> str:
    """Shuffle the plain words, so that no two students' texts share a phrase or a cache entry."""
    words = answer.split(" ")
    indices = [index for index, word in enumerate(words) if word.isalpha()]
    for index, word in zip(indices, rng.sample([words[i] for i in indices], len(indices))):  # noqa: B905
        words[index] = word
    return " ".join(words)


def copy_student(template: StudentRecord, number: int) -> StudentRecord:
    rng, name, attempts = random.Random(number), f"Student {number:03}", {}
    for exercise_name, attempt in template.attempts.items():
        tasks = {
            key: replace(task, answer=reword_answer(task.answer, rng), version=f"{number:08}")
            for key, task in attempt.run.tasks.items()
        }
        attempts[exercise_name] = replace(
            attempt, run=replace(attempt.run, tasks=tasks), variant=number
        )
    identity = replace(template.identity, name=name)
    return replace(template, identity=identity, name=name, variants=(number,), attempts=attempts)


def build_results(root: Path, student_count: int) -> Path:
    output_directory = root / "grades"
    for exercise in COURSE.exercises:
        notebook = personalise_notebook(read_solution(exercise.name), 1)
        write_notebook(notebook, root / "class" / "Student 001" / f"{exercise.name}.ipynb")
    grade_class(root / "class", output_directory, unconfined=True)  # only the shipped solutions
    with open_mark_store(output_directory / STATE_DIRECTORY) as store, store.begin_transaction():
        (template,) = store.read_students().values()
        students = {f"s{n}": copy_student(template, n) for n in range(1, student_count + 1)}
        store.write_class(students, {})
        for student_id, student in students.items():
            for task_id, version in sorted(student.answer_versions)[4:]:
                key = MarkKey(student_id, task_id)
                store.update_mark(key, "sheet", text="1.5", version=version)
    republish_results(output_directory)
    return output_directory


def measure_key(page: Page, key: str) -> float:
    page.keyboard.press(key)
    return page.evaluate("latencies.at(-1)")


def count_marked_rows(output_directory: Path) -> int:
    with (output_directory / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    column = next(heading for heading in rows[0] if heading.startswith("1.8 "))
    return sum(row[column] not in ("", "pending") for row in rows)


def print_latencies(label: str, milliseconds: list[float]) -> None:
    values = sorted(milliseconds)
    median, percentile = statistics.median(values), values[int(0.95 * len(values))]
    print(f"{label:<24}{median:8.0f}{percentile:8.0f}{values[-1]:8.0f}{len(values):8}")


def measure_page(address: str, output_directory: Path, answer_count: int) -> None:
    with sync_playwright() as playwright:
        chrome = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first_screen = []
        for _ in range(5):  # each page has an empty cache; the first also meets a cold server
            page = chrome.new_page(viewport=VIEWPORT)
            page.add_init_script(RECORD_LATENCIES)
            page.goto(address)
            first_screen.append(page.evaluate("firstScreenTime"))
            if len(first_screen) < 5:
                page.close()
        print(f"{'ms':<24}{'median':>8}{'95%':>8}{'max':>8}{'count':>8}")
        print_latencies("First screen", first_screen)
        print_latencies("Open a question", [measure_key(page, "Enter")])
        assert QUESTION in page.url
        latencies: dict[str, list[float]] = {"f": [], "2": [], "Enter": []}
        for _ in range(answer_count):
            for key, values in latencies.items():
                values.append(measure_key(page, key))
        print_latencies("Store a mark", latencies["f"] + latencies["2"])
        print_latencies("Next answer", latencies["Enter"])
        page.keyboard.type("e1")
        page.wait_for_function("() => document.body.ariaBusy === 'false'")
        print_latencies("Reprice an item", [measure_key(page, "Enter")])
        start = time.perf_counter()
        page.wait_for_selector(
            "body[data-status=saved]", timeout=600_000
        )  # the publisher has a low priority
        print(f"Files up to date {time.perf_counter() - start:.1f} s after the last change")
        assert count_marked_rows(output_directory) == answer_count
        chrome.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=600)
    parser.add_argument("--answers", type=int, default=100)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        output_directory = build_results(Path(root), args.students)
        start = time.perf_counter()
        command = [*LABCORE, "mark", output_directory, "--port=0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().split()[-1]
                elapsed = time.perf_counter() - start
                print(
                    f"{args.students} students, {os.cpu_count()} cores. Started in {elapsed:.1f} s"
                )
                measure_page(address, output_directory, args.answers)
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()


if __name__ == "__main__":
    main()
