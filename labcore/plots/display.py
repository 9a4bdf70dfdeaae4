"""Display of a figure in a notebook: once, as a palette PNG with alt text."""

import io
from functools import partial
from html import escape
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image
lazy from IPython.display import display

from labcore.locale import format_text

DISPLAY_DPI = 96
STORED_DPI = 144  # 1.5 × DISPLAY_DPI, for high-density screens and for print

# JupyterLab ignores the alt text in an image's metadata, so a second, hidden output copies it to
# the <img>. Where scripts are blocked, a screen reader finds the text after the image.
ALT_TEXT_HTML = (
    '<div class="labcore-alt" style="height:0;overflow:hidden">'
    '<span class="tex2jax_ignore mathjax_ignore">{alt}</span></div><script>'
    'for (const alt of document.querySelectorAll(".labcore-alt")) {{'
    'const img = alt.closest(".jp-OutputArea-child")?.previousElementSibling?.querySelector("img");'
    "if (img) {{ img.alt = alt.textContent; alt.ariaHidden = true; }} }}</script>"
)


class AccessibleFigure(Figure):
    """A figure that a notebook displays with its alt text."""

    alt = ""

    def _ipython_display_(self) -> None:
        display_figure(self)


def set_alt_text(ax: Axes, alt: str) -> Axes:
    """Attach `alt` to `ax` and return it. As a cell's value, `ax` then displays its figure."""
    figure: Any = ax.get_figure(root=True)
    vars(ax).update(alt=alt, _ipython_display_=partial(display_figure, figure))
    return ax


def get_alt_text(figure: Figure) -> str:
    """Return the alt text of `figure` or, if it has none, the joined alt texts of its axes."""
    axes_alt = " ".join(filter(None, (getattr(ax, "alt", "") for ax in figure.axes)))
    return getattr(figure, "alt", "") or axes_alt or format_text("A figure.")


def encode_palette_png(image: Image.Image) -> bytes:
    """Return `image` as a PNG of 256 colours, which for a chart is about a third of the size."""
    image = image.convert("RGB")
    indexed = image.quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.reshape(indexed.getpalette() or [], (-1, 3))
    # Quantisation averages colours, which would tint the background.
    palette[np.asarray(indexed)[0, 0]] = image.getpixel((0, 0))
    indexed.putpalette(palette.ravel().tolist())
    buffer = io.BytesIO()
    indexed.save(buffer, "png")
    return buffer.getvalue()


def render_figure(figure: Figure) -> Image.Image:
    """Return `figure` rasterised at `STORED_DPI` and cropped to its contents."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="tiff", dpi=STORED_DPI, bbox_inches="tight")
    return Image.open(buffer)


def display_image(image: Image.Image, alt: str, width: int, extra_html: str = "") -> None:
    """Display `image`, `width` pixels wide, then a hidden output with `alt` and `extra_html`."""
    bundle = {"image/png": encode_palette_png(image), "text/plain": alt}
    display(bundle, metadata={"image/png": {"alt": alt, "width": width}}, raw=True)
    display({"text/html": ALT_TEXT_HTML.format(alt=escape(alt)) + extra_html}, raw=True)


def display_figure(figure: Figure) -> None:
    """Display `figure` and close it, so that pyplot does not repeat it at the end of the cell."""
    manager = figure.canvas.manager
    if manager is not None and plt.fignum_exists(manager.num):
        # The cell's earlier figures would otherwise appear after this one.
        numbers = plt.get_fignums()
        for earlier_figure in map(plt.figure, numbers[: numbers.index(int(manager.num))]):
            if isinstance(earlier_figure, AccessibleFigure):  # pyplot may have displayed others
                display_figure(earlier_figure)
        plt.close(figure)
    image = render_figure(figure)
    display_image(image, get_alt_text(figure), image.width * DISPLAY_DPI // STORED_DPI)
