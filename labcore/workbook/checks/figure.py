"""The check of a figure: its points, the order of its panels, its markers and its labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from labcore.data.variants import Variant
from labcore.locale import Message
from labcore.workbook.checks.credit import round_credit
from labcore.workbook.checks.errors import CheckError
from labcore.workbook.checks.function import PYTHON_BASICS_SECTION
from labcore.workbook.checks.points import (
    Points,
    Projection,
    are_samples_distinguished,
    find_projection,
)
from labcore.workbook.checks.replies import (
    parse_arrays,
    parse_single_reply,
    reject_invalid_dependencies,
    reject_malformed_reply,
)
from labcore.workbook.probe import MAX_PANELS, decode_array
from labcore.workbook.task import Json


@dataclass(frozen=True)
class View:
    """A required panel.

    Attributes:
        description: The panel's title. It is a `Message` because views are built during a check.
        projections: The acceptable scores, each with two or three axes.
        first_size: The row count of the first of two stacked samples, or 0 for one sample.
    """

    description: Message
    projections: Sequence[Projection]
    first_size: int = 0

    @property
    def axis_count(self) -> int:
        """2 for a plane, and 3 for a 3-D panel."""
        return len(self.projections[0])


class _Panel(NamedTuple):
    points: Points
    extents: tuple[float, ...]  # left, bottom, right, top
    is_labelled: bool


class _Match(NamedTuple):
    """A panel with the points of `view`, and the fault in its presentation, if any."""

    view: View
    panel: _Panel
    error: CheckError | None


def _parse_panel(panel: Json) -> _Panel:
    table = decode_array(panel["points"]).real
    if table.ndim != 2 or table.shape[1] not in (6, 7):
        raise ValueError(f"A panel's points have the invalid shape {table.shape}.")
    left, bottom, right, top = map(float, panel["extents"])
    points = Points(table[:, :-4], table[:, -4], table[:, -3:])
    return _Panel(points, (left, bottom, right, top), bool(panel["is_labelled"]))


def _diagnose_presentation(view: View, panel: _Panel, indices: np.ndarray) -> CheckError | None:
    """Return the fault of a `panel` whose points at `indices` are the rows of `view`, or None."""
    styles = panel.points.styles[indices]
    if view.first_size and not are_samples_distinguished(styles, view.first_size):
        message = Message(
            "samples_not_distinguished",
            "The points are right, but X cannot be told from Y in this panel: {view}. Draw each "
            "sample with a marker of its own.",
            view=view.description,
        )
        return CheckError(message, mistake="samples not told apart")
    if panel.is_labelled:
        return None
    message = Message(
        "unlabelled_axes",
        "The points are right, but this panel has an axis without a label: {view}. Use "
        "`set_xlabel` and `set_ylabel`, and `set_zlabel` in three dimensions.",
        view=view.description,
    )
    return CheckError(message, mistake="axes not labelled", section=PYTHON_BASICS_SECTION)


def _find_matches(view: View, panels: list[_Panel]) -> Iterator[_Match]:
    for panel in panels:
        for projection in view.projections:
            indices = find_projection(panel.points, projection, view.first_size)
            if indices is not None:
                yield _Match(view, panel, _diagnose_presentation(view, panel, indices))
                break


def _is_before(first: _Panel, second: _Panel) -> bool:
    """Return whether the centre of `first` is to the left of `second`, or above it."""
    left, bottom, right, top = first.extents
    return (left + right) / 2 < second.extents[0] or (bottom + top) / 2 > second.extents[3]


def _diagnose_matches(matches: Sequence[_Match]) -> list[CheckError | None]:
    """Return the fault of each match. Panels with equally many axes must be in the views' order."""
    errors = [match.error for match in matches]
    for (i, first), (j, second) in combinations(enumerate(matches), 2):
        is_comparable = first.view.axis_count == second.view.axis_count
        if is_comparable and not _is_before(first.panel, second.panel):
            message = Message(
                "panel_order",
                "The points are right, but not where the task asks. One panel must show this: "
                "{first}. Another, to its right or below it, must show this: {second}.",
                first=first.view.description,
                second=second.view.description,
            )
            errors[i] = errors[j] = CheckError(message, mistake="panels out of order")
    return errors


@dataclass(frozen=True)
class Figure:
    """A `Check` that a matplotlib figure has a panel with labelled axes for each view.

    Each view is an equal share of the credit, and its points alone earn half of that share.

    Attributes:
        name: The variable that holds the figure.
        views: Takes the variant, then the variables named in `using`, and returns the views.
        using: The student's own variables on which the figure depends.
    """

    name: str
    views: Callable[..., list[View]]
    using: tuple[str, ...] = ()

    @property
    def result_variables(self) -> tuple[str, ...]:
        return (self.name,)

    def build_requests(self, variant: Variant, rng: np.random.Generator) -> list[Json]:
        return [{"read": [self.name, *self.using]}]

    def judge_replies(
        self, variant: Variant, rng: np.random.Generator, replies: list[Json]
    ) -> Message:
        values = parse_single_reply(replies, [self.name])
        with reject_malformed_reply():
            panels = self._parse_panels(values[0])
        with reject_invalid_dependencies(self.using):
            views = self.views(variant, *parse_arrays(values[1:], self.using))
        candidates = [list(_find_matches(view, panels)) for view in views]
        assignments = map(_diagnose_matches, product(*filter(None, candidates)))
        outcomes = max(assignments, key=lambda each: each.count(None))
        errors = [
            self._diagnose_missing_view(view, panels)
            for view, matches in zip(views, candidates, strict=True)
            if not matches
        ]
        if errors := errors + list(filter(None, outcomes)):
            half_share_count = len(outcomes) + outcomes.count(None)
            errors[0].fraction = round_credit(half_share_count / (2 * len(views)))
            raise errors[0]
        return Message(
            "figure_passed", "`{name}` shows the right points on labelled axes.", name=self.name
        )

    def compute_answers(self, variant: Variant) -> dict[str, object]:
        return {}

    def _parse_panels(self, value: Json) -> list[_Panel]:
        if "panels" not in value:
            raise CheckError(
                Message(
                    "not_a_figure",
                    "`{name}` should be the matplotlib figure itself, as in "
                    "`{name}, ax = plt.subplots()`.",
                    name=self.name,
                )
            )
        return list(map(_parse_panel, value["panels"][:MAX_PANELS]))

    def _diagnose_missing_view(self, view: View, panels: list[_Panel]) -> CheckError:
        if not any(panel.points.coordinates.size for panel in panels):
            message = Message(
                "empty_figure",
                "`{name}` has no points on it. Make the figure first, draw markers on its axes "
                "with `scatter`, and call `plt.show()` last.",
                name=self.name,
            )
            return CheckError(message, section=PYTHON_BASICS_SECTION)
        if view.axis_count == 3:
            advice = Message(
                "advice_3d_view",
                'Make the panel with `projection="3d"`, and give its `ax.scatter` three columns.',
            )
        else:
            advice = Message(
                "advice_2d_view",
                "Check which rows you draw, and what you multiply them by. Both coordinates of a "
                "point must come from the same row.",
            )
        message = Message(
            "missing_view",
            "No panel of `{name}` shows this view: {view}.",
            name=self.name,
            view=view.description,
        )
        return CheckError(message, advice)
