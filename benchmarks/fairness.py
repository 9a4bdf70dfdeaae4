"""Judge right and wrong answers on many variants and seeds, and list each unexpected mark.

    python benchmarks/fairness.py solutions --count 200

| Sweep | Judges | Expects |
|---|---|---|
| solutions | The eight solutions in `tests/right_solutions` | Full marks |
| given | The same, on given samples with random sizes, units and offsets | Full marks |
| functions | `tests/right_answers.py` | Full marks |
| mistakes | `tests/wrong_answers.py` | A failure, with one mark for every seed |
"""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import matplotlib

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

lazy from right_answers import RIGHT_ANSWERS
lazy from right_solutions import STYLES, find_failures
lazy from right_solutions.given_data import GIVEN_EXERCISES, GIVEN_STYLES, generate_given_variant
lazy from students import COURSE, create_namespace, judge_namespace
lazy from wrong_answers import RAISING_PAIRS, WRONG_ANSWERS


def sweep_solutions(number: int, seeds: range) -> Iterator[tuple[object, ...]]:
    for style in STYLES:
        for exercise in COURSE.exercises:
            for failure in find_failures(style, exercise, COURSE.get_variant(number), seeds):
                yield style, exercise.name, *failure


def sweep_given_data(number: int, seeds: range) -> Iterator[tuple[object, ...]]:
    variant = generate_given_variant(number)
    for style in GIVEN_STYLES:
        for exercise in GIVEN_EXERCISES:
            for failure in find_failures(style, COURSE.get_exercise(exercise), variant, seeds[:1]):
                yield style, exercise, *failure


def sweep_functions(number: int, seeds: range) -> Iterator[tuple[object, ...]]:
    for task_id, sources in RIGHT_ANSWERS.items():
        for index, source in enumerate(sources):
            namespace = create_namespace(source, number)
            for seed in seeds:
                if (result := judge_namespace(task_id, namespace, number, seed)).fraction < 1:
                    yield task_id, index, seed, result.format_messages()


def sweep_mistakes(number: int, seeds: range) -> Iterator[tuple[object, ...]]:
    for task_id, name, source in WRONG_ANSWERS:
        if (task_id, name) not in RAISING_PAIRS:
            namespace = create_namespace(source, number)
            fractions = {judge_namespace(task_id, namespace, number, s).fraction for s in seeds}
            if len(fractions) > 1 or 1 in fractions:
                yield task_id, name, sorted(fractions)


SWEEPS = {
    "solutions": sweep_solutions,
    "given": sweep_given_data,
    "functions": sweep_functions,
    "mistakes": sweep_mistakes,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sweeps", nargs="*", choices=SWEEPS, help="default: all")
    parser.add_argument("--first", type=int, default=0, help="the first variant")
    parser.add_argument("--count", type=int, default=5, help="the number of variants")
    parser.add_argument("--seeds", type=int, default=3, help="the number of seeds per variant")
    args = parser.parse_args()
    matplotlib.use("agg")
    total_count = 0
    for name in args.sweeps or SWEEPS:
        start_time, failure_count = time.process_time(), 0
        for number in range(args.first, args.first + args.count):
            for failure in SWEEPS[name](number, range(args.seeds)):
                print(f"variant {number}:", *failure, flush=True)
                failure_count += 1
        cpu_time = time.process_time() - start_time
        print(
            f"{name}: {failure_count} unexpected in {args.count} variants, {cpu_time:.0f} s of CPU"
        )
        total_count += failure_count
    return int(total_count > 0)


if __name__ == "__main__":
    sys.exit(main())
