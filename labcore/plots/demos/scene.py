"""The definition of a demo, independent of its widgets."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labcore.locale import Message
from labcore.plots import marks, style

WIDTH, HEIGHT = 912, 560  # pixels of a draft frame; other resolutions scale the whole figure
DPI = 128  # makes 10-point text 18 pixels tall
TITLE_PADDING = 5  # points

type Label = str | Message  # a str is displayed untranslated
type ControlValues = Mapping[str, float]


class Slider(NamedTuple):
    """A numeric control. If `logarithmic`, then `low`, `high` and `step` are exponents of ten.

    An int `step` makes a linear slider take integers only. `format` gives the least number of
    decimals that are displayed, as in ".2f". A typed value need not be a multiple of `step`.
    """

    label: Label
    value: float
    low: float
    high: float
    step: float
    format: str = ".1f"
    logarithmic: bool = False

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value."""
        return (10.0**self.low, 10.0**self.high) if self.logarithmic else (self.low, self.high)


class Choice(NamedTuple):
    """A drop-down list, whose value is an index into `options`."""

    label: Label
    options: Sequence[str]
    value: int = 0


class Switch(NamedTuple):
    """A check box."""

    label: Label
    value: bool = False


class Scene:
    """A figure in two layers: `lay_out` draws the static one, and `draw` the dynamic one.

    Attributes:
        question: Question for the class, displayed above the figure.
        alt: Alt text of the figure.
        controls: Controls, by the name of the argument of `draw` that each one sets.
        presets: Control values that differ from the defaults, by button label.
        simulated: Whether the demo has a button that calls `sample` with a new seed.
    """

    question: Label
    alt: Label
    controls: Mapping[str, Slider | Choice | Switch]
    presets: Mapping[Label, ControlValues]
    simulated = True

    def sample(self, seed: int) -> None:
        """Generate the random numbers from `seed`. They stay fixed while the controls change."""

    def lay_out(self, figure: Figure) -> None:
        """Add the axes to `figure`, with their final limits and labels."""
        raise NotImplementedError

    def draw(self, *args: Any, **values: Any) -> None:
        """Add the artists for these control `values`, and change nothing else."""
        raise NotImplementedError

    def get_defaults(self) -> dict[str, float]:
        """Return the initial value of each control, by name."""
        return {name: control.value for name, control in self.controls.items()}


def add_panel(
    figure: Figure, left: int, top: int, width: int, height: int, **settings: Any
) -> Axes:
    """Add and return axes with fixed limits, positioned in pixels from the top left corner.

    `settings` are `projection`, `title` and the keyword arguments of `Axes.set`.
    """
    bounds = (left / WIDTH, 1 - (top + height) / HEIGHT, width / WIDTH, height / HEIGHT)
    ax = style.hide_spines(figure.add_axes(bounds, projection=settings.pop("projection", None)))
    ax.set_title(settings.pop("title", ""), loc="left", size=10.5, weight="bold", pad=TITLE_PADDING)
    ax.set(**settings)
    ax.tick_params(labelsize=9, pad=2, length=3)
    ax.xaxis.labelpad = ax.yaxis.labelpad = 2
    ax.set_autoscale_on(False)
    return ax


def draw_readout(ax: Axes, text: str, colour: str = style.FOREGROUND) -> None:
    """Draw `text` right-aligned on the line of the title of `ax`."""
    y = 1 + TITLE_PADDING * ax.figure.dpi / 72 / ax.bbox.height
    marks.draw_text(ax, 1, y, text, transform=ax.transAxes, ha="right", size=10.5, color=colour)


def draw_notice(ax: Axes, text: str) -> None:
    """Draw `text`, the reason why `ax` is empty, at its centre."""
    properties: dict[str, Any] = {"ha": "center", "va": "center", "color": style.RED, "size": 11}
    ax.text(0.5, 0.5, text, transform=ax.transAxes, backgroundcolor="white", **properties)
