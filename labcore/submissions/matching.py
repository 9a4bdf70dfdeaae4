"""Stage 5: match the submissions with the roster, by group, by LMS id and then by name."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from labcore.locale import format_text
from labcore.submissions.lms import Lms, LmsName
from labcore.submissions.models import StudentIdentity, StudentSubmission
from labcore.submissions.names import are_respellings, are_similar_names, split_words
from labcore.submissions.roster import Roster
from labcore.submissions.uploads import LmsState, name_feedback_entry

# From the strictest to the loosest.
NAME_COMPARISONS: tuple[Callable[[str, str], bool], ...] = (
    operator.eq,
    lambda first, second: split_words(first) == split_words(second),
    lambda first, second: sorted(split_words(first)) == sorted(split_words(second)),
    are_similar_names,
)
BLIND_MARKING_NAMES = frozenset({"participant", "участник"})

type Matches = dict[StudentIdentity, int]  # the index of each matched row's submission


def match_roster(submissions: list[StudentSubmission], roster: Roster) -> list[StudentSubmission]:
    """Return a submission for each row of `roster`, in its order, and then the unmatched ones.

    A matched submission gets the row's name as `roster_name`, and its other fields. Each member of
    a group gets a copy, and an absent student an empty submission. An ambiguous name stays
    unmatched.

    Raises:
        ValueError: `roster` is Moodle's worksheet of another assignment.
    """
    team_matches = _match_teams(submissions, roster)
    matches = _match_ids(submissions, roster, team_matches)
    if roster.lms is Lms.MOODLE and not matches:
        _reject_moodle_submissions(submissions, roster)
    matches = _match_names(submissions, roster, matches)
    unmatched = [s for index, s in enumerate(submissions) if index not in matches.values()]
    used_names = {submission.identity.name for submission in submissions}
    students: list[StudentSubmission] = []
    for row, name in zip(roster.students, _get_row_names(roster), strict=True):
        submission = submissions[matches[row]] if row in matches else StudentSubmission(row)
        identity = submission.identity
        if row in team_matches or row not in matches:
            own_name = name
            while own_name in used_names:
                own_name = f"{own_name} ({row.lms_id or len(students) + 1})"
            used_names.add(own_name)
            identity = StudentIdentity(own_name)
        lms_id = row.lms_id if roster.lms else identity.lms_id
        is_team = row in team_matches or (roster.has_teams and bool(submission.lms_names))
        students.append(
            replace(
                submission,
                identity=replace(row, name=identity.name, lms_id=lms_id),
                roster_name=name,
                submitted_time=roster.submitted_times.get(row.lms_id or ""),
                extended_due=roster.due_times.get(row.lms_id or ""),
                team=row.group if is_team else "",
            )
        )
    if roster.lms:  # an unmatched id may be a group's, and equal to a student's
        unmatched = [replace(s, identity=replace(s.identity, lms_id=None)) for s in unmatched]
    return students + unmatched


def build_lms_state(students: list[StudentSubmission], roster: Roster | None) -> LmsState:
    """Return the roster's state, with the feedback entries and Canvas ids of `students`."""
    state = roster.lms_state if roster else LmsState()
    roster_lms = roster.lms if roster else None
    feedback_entries, canvas_students = defaultdict(list), dict(state.canvas_students)
    for student in students:
        if not (lms_id := student.identity.lms_id) or student.is_empty:
            continue
        names = [name for name in student.lms_names if roster_lms in (None, name.lms)]
        targets = [(n.student_name, n.lms_id) for n in names if n.lms is Lms.MOODLE and n.lms_id]
        if roster and roster.lms is Lms.MOODLE and not roster.has_teams:
            targets = [(student.display_name, lms_id)]
        for target in targets:
            feedback_entries[name_feedback_entry(*target)].append(lms_id)
        if any(name.lms is Lms.CANVAS for name in names):
            canvas_students.setdefault(lms_id, [student.display_name, ""])
    return replace(state, feedback_entries=dict(feedback_entries), canvas_students=canvas_students)


def _get_row_names(roster: Roster) -> list[str]:
    """Return each row's name, with the id, group or e-mail address added for namesakes."""
    counts = Counter(split_words(row.name) for row in roster.students)
    return [
        f"{row.name} ({row.lms_id or ', '.join(filter(None, (row.group, row.email)))})"
        if counts[split_words(row.name)] > 1
        else row.name
        for row in roster.students
    ]


def _concatenate(name: str) -> str:
    """Return a key that is the same after Moodle or Canvas has removed punctuation and spaces."""
    return "".join(split_words(name))


def _keep_unambiguous(claims: Iterable[tuple[StudentIdentity, int]]) -> Matches:
    """Return the claims on rows that no other submission claims."""
    unique_claims = dict.fromkeys(claims)
    counts = Counter(row for row, _ in unique_claims)
    return {row: index for row, index in unique_claims if counts[row] == 1}


def _match_teams(submissions: list[StudentSubmission], roster: Roster) -> Matches:
    """Match an LMS's entry that is named after a group with each of its members."""
    members = defaultdict(list)
    for row in roster.students:
        if key := _concatenate(row.group):
            members[key].append(row)
    return _keep_unambiguous(
        (row, index)
        for index, submission in enumerate(submissions)
        for name in submission.lms_names
        for row in members.get(_concatenate(name.student_name), ())
    )


def _is_same_student(name: LmsName, row: StudentIdentity) -> bool:
    """Moodle numbers groups and participants separately, so an equal number is not enough."""
    if name.lms is Lms.CANVAS:  # a group's upload has the group's name and a member's id
        return True
    words = {*split_words(name.student_name), *split_words(row.name.rstrip("0123456789"))}
    return (
        not words.isdisjoint(BLIND_MARKING_NAMES)
        or _concatenate(name.student_name).endswith(_concatenate(row.name))  # Group-Full Name
        or are_respellings(name.student_name, row.name)
    )


def _match_ids(submissions: list[StudentSubmission], roster: Roster, matches: Matches) -> Matches:
    rows = {row.lms_id: row for row in roster.students if row not in matches}
    claims = {
        index: row
        for index, submission in enumerate(submissions)
        for name in submission.lms_names
        if name.lms is roster.lms and index not in matches.values()
        if (row := rows.get(name.lms_id)) and _is_same_student(name, row)
    }
    return matches | _keep_unambiguous((row, index) for index, row in claims.items())


def _reject_moodle_submissions(submissions: list[StudentSubmission], roster: Roster) -> None:
    if any(name.lms is Lms.MOODLE for each in submissions for name in each.lms_names):
        raise ValueError(
            format_text(
                "No submission from Moodle has a participant's number and name, or a group, in "
                "{file}. Download the grading worksheet of the same assignment.",
                file=roster.path.name,
            )
        )


def _match_names(submissions: list[StudentSubmission], roster: Roster, matches: Matches) -> Matches:
    """Add the one-to-one matches by name. An id that the roster lacks may be a namesake's.

    The submission's own name takes precedence over a notebook's `NAME`, which may be a classmate's.
    """
    candidates = {
        index: submission
        for index, submission in enumerate(submissions)
        if not submission.is_foreign and all(n.lms is not roster.lms for n in submission.lms_names)
    }
    own_names = {index: {each.identity.name} for index, each in candidates.items()}
    typed_names = {
        index: {notebook.student_name for notebook in each.notebooks} - {""}
        for index, each in candidates.items()
    }
    row_names = dict(zip(roster.students, _get_row_names(roster), strict=True))
    for aliases in (own_names, typed_names):
        for compare_names in NAME_COMPARISONS:
            claims = []
            for index in aliases.keys() - matches.values():
                rows = {
                    row
                    for alias in aliases[index]
                    for row, row_name in row_names.items()
                    if alias == row_name or compare_names(alias, row.name)
                }
                if len(rows) > 1 and len({split_words(row.name) for row in rows}) == 1:
                    variants = {notebook.variant for notebook in candidates[index].notebooks}
                    rows = {row for row in rows if row_names[row] in aliases[index]} or {
                        row for row in rows if row.variant in variants - {None}
                    }
                if len(rows) == 1 and rows.isdisjoint(matches):
                    claims.append((rows.pop(), index))
            matches = matches | _keep_unambiguous(claims)
    return matches
