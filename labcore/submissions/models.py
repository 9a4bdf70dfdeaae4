"""The records that the stages pass to each other and to the grader."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from labcore.locale import Message
from labcore.submissions.lms import LmsName
from labcore.submissions.uploads import LmsState
from labcore.workbook.task import Exercise

STATE_DIRECTORY = ".labcore"  # identifies a directory of results
ARCHIVE_SUFFIX = re.compile(r"\.(zip|rar|7z|tgz|tbz2?|txz|tar(\.(gz|bz2|xz|zst))?)\Z", re.I)


@dataclass(frozen=True)
class SubmittedFile:
    """One regular file.

    Attributes:
        name: The relative path that the student gave it.
        path: Where it can be read now.
        size: Its size in bytes.
        modified_time: Its modification time, in seconds since the epoch.
    """

    name: PurePosixPath
    path: Path
    size: int
    modified_time: float

    @property
    def suffix(self) -> str:
        """The suffix of `name`, in lower case."""
        return self.name.suffix.lower()


@dataclass(frozen=True)
class SubmittedNotebook:
    """One attempt at an exercise.

    Attributes:
        file: The notebook or script.
        exercise: The exercise that it holds.
        student_name: Its `NAME`, or "".
        variant: Its `VARIANT`, or None.
        content_digest: A digest of its cells, equal for the halves of a jupytext pair.
        referenced_files: The file names in its code's string literals.
        edition: The edition in the manifest of `labcore submit`, or "".
        pair_conflict: Set if the other half of its jupytext pair may hold work that it lacks.
    """

    file: SubmittedFile
    exercise: Exercise
    student_name: str
    variant: int | None
    content_digest: str
    referenced_files: tuple[str, ...]
    edition: str = ""
    pair_conflict: Message | None = None


@dataclass(frozen=True)
class SourceFile(SubmittedFile):
    """A file of SOURCE before it is attributed to a student.

    Attributes:
        location: Its path in SOURCE, through any archives.
        archive_path: The `path` of the archive that holds it, to which `name` is relative.
        is_export: Whether it is a zip whose members have an LMS's names.
        notebook: The attempt that it holds, if any.
        error: Why it could not be unpacked or parsed.
        imported_modules: The components of the module names that its code imports.
        is_plain_script: Whether it is a `.py` file with none of an exercise's given cells.
    """

    location: PurePosixPath
    archive_path: Path | None = None
    is_export: bool = False
    notebook: SubmittedNotebook | None = None
    error: Message | None = None
    imported_modules: frozenset[str] = frozenset()
    is_plain_script: bool = False

    @property
    def is_archive(self) -> bool:
        """Whether it is an archive, readable or not."""
        return bool(ARCHIVE_SUFFIX.search(self.name.name))

    @property
    def is_unpacked(self) -> bool:
        """Whether it is an archive whose members have been extracted."""
        return self.is_archive and not self.error

    @property
    def stem(self) -> str:
        """The last component of `name` without its suffix, which may be `.tar.gz`."""
        return ARCHIVE_SUFFIX.sub("", self.name.name) if self.is_archive else self.name.stem

    @property
    def is_attempt(self) -> bool:
        """Whether it is an exercise's notebook, or a notebook that could not be parsed."""
        return bool(self.notebook or (self.error and not self.is_archive))

    @property
    def is_other_notebook(self) -> bool:
        """Whether it is an `.ipynb` file that holds no exercise, such as a lesson."""
        return self.suffix == ".ipynb" and not self.is_attempt

    def refers_to(self, other: SourceFile) -> bool:
        """Return whether this file's code imports `other`, or has its name in a string literal."""
        if other.suffix == ".py" and other.name.stem in self.imported_modules:
            return True
        return self.notebook is not None and other.name.name in self.notebook.referenced_files


@dataclass(frozen=True)
class Attribution:
    """The files of one student's directory, archive, LMS entry or loose notebook.

    Attributes:
        name: The student's name, which namesakes share.
        files: The files, named relative to the student's root, with archives expanded.
        origin: The names of the groups' directories and archives around them.
        lms_names: The LMS's entries that they came from.
        instructor_notes: Messages for the instructor alone.
        is_foreign: Whether they are another author's notebooks, found among a student's files.
        has_direct_work: Whether files that came through no LMS were merged in.
    """

    name: str
    files: list[SourceFile]
    origin: tuple[str, ...] = ()
    lms_names: tuple[LmsName, ...] = ()
    instructor_notes: tuple[Message, ...] = ()
    is_foreign: bool = False
    has_direct_work: bool = False

    @property
    def notebooks(self) -> list[SubmittedNotebook]:
        """The attempts among `files`."""
        return [file.notebook for file in self.files if file.notebook]

    @property
    def modified_time(self) -> float:
        """The earliest modification time of `files`."""
        return min((file.modified_time for file in self.files), default=0)


@dataclass(frozen=True)
class StudentIdentity:
    """Who a student is.

    Attributes:
        name: The name derived from the files, or the roster's for an absent student. Stored marks
            are keyed by its digest.
        lms_id: Moodle's participant number, or Canvas's user id.
        variant: The variant that the roster pins.
        email: The address in the roster.
        group: The group or section in the roster.
    """

    name: str
    lms_id: str | None = None
    variant: int | None = None
    email: str = ""
    group: str = ""


@dataclass(frozen=True)
class StudentSubmission:
    """Everything that one student handed in.

    Attributes:
        identity: The student.
        notebooks: The attempts at the exercises.
        data_files: The files that the student's code may read.
        errors: One message for each file that could not be read.
        notes: Messages for both the student and the instructor.
        instructor_notes: Messages for the instructor alone, which may name other students.
        other_notebooks: The `.ipynb` files that hold no exercise.
        roster_name: The name in the roster, or None if no row matches.
        submitted_time: The time in Moodle's worksheet: naive, in the deadline's zone.
        extended_due: The student's own deadline in that worksheet, naive too.
        is_late: Whether Canvas marked the upload as late.
        is_outside_lms: Whether some of the files are in none of SOURCE's exports from an LMS.
        team: The name of the group that handed in this work together, or "".
        lms_names: The LMS's entries that the files came from.
        is_foreign: Whether the notebooks were among another student's files. They match no row.
    """

    identity: StudentIdentity
    notebooks: tuple[SubmittedNotebook, ...] = ()
    data_files: tuple[SubmittedFile, ...] = ()
    errors: tuple[Message, ...] = ()
    notes: tuple[Message, ...] = ()
    instructor_notes: tuple[Message, ...] = ()
    other_notebooks: tuple[SubmittedFile, ...] = ()
    roster_name: str | None = None
    submitted_time: datetime | None = None
    extended_due: datetime | None = None
    is_late: bool = False
    is_outside_lms: bool = False
    team: str = ""
    lms_names: tuple[LmsName, ...] = ()
    is_foreign: bool = False

    @property
    def display_name(self) -> str:
        """The name to show in the results."""
        return self.roster_name or self.identity.name

    @property
    def is_empty(self) -> bool:
        """Whether the student handed in no file."""
        return not (self.notebooks or self.data_files or self.errors or self.other_notebooks)


@dataclass(frozen=True)
class SkippedFile:
    """A file or directory that is attributed to nobody. `name` is its path in SOURCE."""

    name: str
    reason: Message


@dataclass(frozen=True)
class SubmittedClass:
    """The content of SOURCE.

    Attributes:
        students: The submissions, in the roster's order and then by name.
        skipped_files: Whatever is in no submission.
        lms: What the files for the LMS need.
    """

    students: list[StudentSubmission]
    skipped_files: list[SkippedFile]
    lms: LmsState
