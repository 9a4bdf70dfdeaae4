"""Encode a figure with one rendering pass, where Jupyter's tight bounding box takes two.

Rendering takes most of the run time of a solved exercise.
"""

import io
from typing import Any

from IPython.core.pylabtools import print_figure
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image, ImageChops

from labcore.execution.private_api import memoize_ticks
from labcore.plots.display import encode_palette_png

PADDING = 1  # inches around the figure, for labels and legends that extend beyond it
MARGIN = 8  # pixels around the cropped content
RENDER_SETTINGS: Any = {
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "text.hinting": "no_hinting",  # hinting takes a quarter of the time of each label
}


def _render_padded_figure(figure: Figure, dpi: int) -> Image.Image:
    buffer, engine = io.BytesIO(), figure.get_layout_engine()
    with rc_context(RENDER_SETTINGS), memoize_ticks(figure):
        try:
            if engine:  # savefig would render an extra pass to execute it
                engine.execute(figure)
                figure.set_layout_engine(None)
            bounds = figure.bbox_inches.padded(PADDING)
            figure.savefig(buffer, format="tiff", dpi=dpi, bbox_inches=bounds, facecolor="white")
        finally:
            figure.set_layout_engine(engine)
    return Image.open(buffer).convert("RGB")


def encode_figure(figure: Figure, dpi: int) -> bytes | None:
    """Return `figure` as a PNG cropped to its content, or None if it is empty."""
    if figure.axes and figure.get_facecolor() == (1, 1, 1, 1):
        image = _render_padded_figure(figure, dpi)
        left, top, right, bottom = ImageChops.invert(image).getbbox() or (0, 0, 0, 0)
        if min(left, top, image.width - right, image.height - bottom) >= MARGIN:
            crop_box = left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN
            return encode_palette_png(image.crop(crop_box))
    return print_figure(figure, bbox_inches="tight", dpi=dpi)
