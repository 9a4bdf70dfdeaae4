"""Evidence of who wrote a submission, which tells namesakes and classes apart."""

from dataclasses import dataclass
from itertools import product
from typing import Self

from labcore.submissions.models import StudentSubmission
from labcore.submissions.names import are_similar_names, normalize_name
from labcore.workbook.digests import compute_digest
from labcore.workbook.task import Json


@dataclass(frozen=True)
class Signature:
    """What a submission says of its author. An empty field is unknown.

    Attributes:
        labels: The normalised names that the files and the roster give the student.
        lms_id: The LMS's id.
        email: The roster's address, in lower case.
        names: The notebooks' `NAME`.
        variants: The notebooks' `VARIANT`.
        content_digests: The digests of the notebooks.
    """

    labels: tuple[str, ...] = ()
    lms_id: str = ""
    email: str = ""
    names: tuple[str, ...] = ()
    variants: tuple[int, ...] = ()
    content_digests: tuple[str, ...] = ()

    @classmethod
    def from_submission(cls, submission: StudentSubmission) -> Self:
        """Return the signature of `submission`."""
        identity, notebooks = submission.identity, submission.notebooks
        return cls(
            tuple(sorted(set(map(normalize_name, (identity.name, submission.display_name))))),
            identity.lms_id or "",
            identity.email.casefold(),
            tuple(sorted({notebook.student_name for notebook in notebooks} - {""})),
            tuple(sorted({n.variant for n in notebooks if n.variant is not None})),
            tuple(sorted({notebook.content_digest for notebook in notebooks})),
        )

    @classmethod
    def from_json(cls, record: Json) -> Self:
        """Return the signature whose `vars` were serialised as `record`."""
        fields: Json = {k: tuple(v) if isinstance(v, list) else v for k, v in record.items()}
        return cls(**fields)

    @property
    def digest(self) -> str:
        """A short digest of `names` and `variants`, or "" if both are unknown."""
        return compute_digest(self.names, self.variants)[:6] if self.names or self.variants else ""

    def compare_names(self, other: Signature) -> bool | None:
        """Return whether the signatures share a name, or None if either has none."""
        pairs = list(product(self.names, other.names))
        return any(a == b or are_similar_names(a, b) for a, b in pairs) if pairs else None

    def compare_variants(self, other: Signature) -> bool | None:
        """Return whether the signatures share a variant, or None if either has none."""
        is_known = self.variants and other.variants
        return not set(self.variants).isdisjoint(other.variants) if is_known else None

    def shares_notebook(self, other: Signature) -> bool:
        """Return whether the signatures have a notebook with equal cells."""
        return not set(self.content_digests).isdisjoint(other.content_digests)

    def contradicts(self, other: Signature, shares_answers: bool = False) -> bool:
        """Return whether two submissions under one label or LMS id are by different people.

        A student may correct either `NAME` or `VARIANT`, if something else stays the same.

        Args:
            other: The other submission's signature.
            shares_answers: Whether the submissions have an equal written answer.
        """
        shares_label = not set(self.labels).isdisjoint(other.labels)
        if shares_label and self.lms_id and self.lms_id == other.lms_id:
            return False
        if self.email and other.email:
            return self.email != other.email
        same_name, same_variant = self.compare_names(other), self.compare_variants(other)
        shares_work = shares_answers or self.shares_notebook(other)
        if same_name is False:
            return same_variant is False or not shares_work
        other_lms_id = bool(self.lms_id and other.lms_id and self.lms_id != other.lms_id)
        if same_variant is False:
            return other_lms_id or not (same_name or shares_work)
        return other_lms_id and not (same_name or shares_work)
