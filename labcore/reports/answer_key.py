"""`labcore key`: a variant's parameters and right answers, for the oral defence."""

import re

import numpy as np

from labcore.data.variants import parse_variant_number
from labcore.locale import Message, format_text
from labcore.workbook.checks.formatting import format_arrays
from labcore.workbook.course import Course

MAX_VARIANT_COUNT = 2000


def parse_variants(text: str) -> list[int]:
    """Return the variant numbers in `text`, a list of numbers and ranges such as "3,5,20-24".

    Raises:
        ValueError: An item is malformed, or there are more than `MAX_VARIANT_COUNT` numbers.
    """
    numbers: list[int] = []
    for item in re.findall(r"[^,;\s]+", re.sub(r"[,\s]*[-–][,\s]*", "-", text)) or [""]:
        start_text, dash, end_text = item.partition("-")
        start = parse_variant_number(start_text)
        end = parse_variant_number(end_text) if dash else start
        if end < start:
            raise ValueError(
                format_text(
                    "The range {start}-{end} runs backwards. Write {end}-{start}.",
                    start=start,
                    end=end,
                )
            )
        if len(numbers) + end - start >= MAX_VARIANT_COUNT:
            raise ValueError(
                format_text(
                    "The list exceeds the limit of {limit} variants. Request fewer at a time.",
                    limit=MAX_VARIANT_COUNT,
                )
            )
        numbers += range(start, end + 1)
    return numbers


def get_variant_parameters(course: Course, number: int) -> list[tuple[str, np.ndarray]]:
    """Return (label, value) for each sample's shape and each parameter that `course` uses."""
    variant = course.get_variant(number)
    samples = {"sample": variant.sample} if course.uses_data("sample") else {}
    if course.uses_data("pair"):
        samples["X"], samples["Y"] = variant.pair
    if course.uses_data("training"):
        samples["training"] = variant.training[0]
    parameters = {
        format_text("size of {variable}", variable=name): sample.shape
        for name, sample in samples.items()
    }
    for name in filter(course.uses_data, ("simulation", "population")):
        parameters |= getattr(variant, name)._asdict()
    return [(name, np.asarray(value)) for name, value in parameters.items()]


def format_answer_key(course: Course, number: int) -> str:
    """Return the parameters of variant `number`, and the answers that it determines in `course`."""
    variant = course.get_variant(number)
    lines = [
        format_text("VARIANT {number} (a direction may have any sign and length)", number=number),
        format_text("Parameters"),
        format_arrays(dict(get_variant_parameters(course, number))),
    ]
    for exercise in course.exercises:
        for task in exercise.tasks:
            if task.check and (answers := task.check.compute_answers(variant)):
                heading = format_text(
                    "Task {number} {title}",
                    number=exercise.get_task_number(task),
                    title=Message("task_title", task.title),
                )
                lines += [heading, format_arrays(answers)]
    return "\n".join([*lines, ""])
