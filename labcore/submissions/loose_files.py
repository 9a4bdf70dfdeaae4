"""Attribution of the files that are in no student's directory or archive."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from labcore.locale import Message
from labcore.submissions.models import Attribution, SourceFile
from labcore.submissions.names import (
    are_similar_names,
    extract_student_name,
    normalize_name,
)
from labcore.workbook.course import Course


def get_notebook_fields(file: SourceFile) -> tuple[str, str, int | None]:
    """Return the student's name, the exercise's name and the variant, empty if `file` has none."""
    if file.notebook is None:
        return "", "", None
    return file.notebook.student_name, file.notebook.exercise.name, file.notebook.variant


def assign_loose_files(
    files: list[SourceFile], course: Course, is_only_entry: bool
) -> Iterator[Attribution]:
    """Assign each notebook by its `NAME` or else its file name.

    A loose table may be the instructor's or a classmate's. A student chooses their `NAME` and their
    file's name, so neither proves ownership. Only a class of one gets files: its modules.

    Args:
        files: The loose files of one directory.
        course: Its exercises' names are removed from file names.
        is_only_entry: Whether the directory holds no student's subdirectory, archive or upload.
    """
    attributions = list(_assign_notebooks([file for file in files if file.is_attempt], course))
    names = {normalize_name(attribution.name) for attribution in attributions}
    data_files = [f for f in files if not (f.is_attempt or f.is_archive or f.is_other_notebook)]
    for attribution in attributions:
        (notebook,) = attribution.files
        own_files, notes = [], []
        for file in filter(notebook.refers_to, data_files):
            if file.suffix == ".py" and is_only_entry and len(names) == 1:
                own_files.append(file)
            else:
                note = Message(
                    "loose_file_withheld",
                    "The notebook names {file}, which is in no student's directory, so it ran "
                    "without it. If the file is this student's, put both in one subdirectory.",
                    file=str(file.location),
                )
                notes.append(note)
        yield replace(
            attribution,
            files=[notebook, *own_files],
            instructor_notes=(*attribution.instructor_notes, *notes),
        )


def _assign_notebooks(files: list[SourceFile], course: Course) -> Iterator[Attribution]:
    attempts = [
        (file, extract_student_name(file.name.stem, course), *get_notebook_fields(file))
        for file in files
    ]
    owners, variants = defaultdict(set), defaultdict(set)
    for _, stem_name, typed_name, exercise_name, variant in attempts:
        if stem_name:
            owner = typed_name if are_similar_names(stem_name, typed_name) else stem_name
            owners[normalize_name(typed_name), exercise_name].add(normalize_name(owner))
        variants[stem_name, exercise_name].add(variant)
    for file, stem_name, typed_name, exercise_name, _ in attempts:
        notes: tuple[Message, ...] = ()
        is_contested = len(owners[normalize_name(typed_name), exercise_name]) > 1
        if not typed_name:
            # lab_v3 and lab_v7 on different variants are two students, not two attempts.
            has_one_variant = len(variants[stem_name, exercise_name]) == 1
            name = stem_name if stem_name and has_one_variant else file.name.stem
        elif is_contested and stem_name and not are_similar_names(stem_name, typed_name):
            name = stem_name  # merging two students' files would remove one student's row
            notes = (
                Message(
                    "duplicate_student_name",
                    "{file} and another file both give the name {name}, so this row takes the "
                    "file's name. If they are one student's, put them in one subdirectory.",
                    file=str(file.name),
                    name=typed_name,
                ),
            )
        else:
            name = typed_name
        yield Attribution(name, [file], instructor_notes=notes)
