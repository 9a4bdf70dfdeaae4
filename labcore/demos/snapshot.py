"""Display of a widget with a static snapshot, which a saved notebook shows in its place."""

from IPython.display import display
from ipywidgets import Widget
from PIL import Image

from labcore.locale import format_text
from labcore.plots.display import display_image

# The outputs are the snapshot, this style, and the widget. A connected widget hides the snapshot.
# A widget without a kernel is hidden, along with JupyterLab's error message about it.
# Saved notebooks contain these class names.
SNAPSHOT_STYLE = (
    '<style class="labcore-still">'
    "OUT:has(+ OUT .labcore-still):has(+ OUT + OUT .labcore-live),"
    "OUT:has(.labcore-still) + OUT:not(:has(.labcore-live, .jp-RenderedText))"
    "{ display: none }</style>"
).replace("OUT", ".jp-OutputArea-child")


def display_with_snapshot(widget: Widget, snapshot: Image.Image, alt: str, width: int) -> None:
    """Display `snapshot`, `width` pixels wide, then `widget`, whose CSS class is `labcore-live`."""
    display_image(snapshot, alt, width, SNAPSHOT_STYLE)
    bundle = widget._repr_mimebundle_()  # IPython's documented display protocol
    data = bundle[0] if isinstance(bundle, tuple) else bundle  # anywidget adds metadata
    fallback_text = format_text(
        "Run the cells above and then this one to bring the picture to life."
    )
    display(data | {"text/plain": fallback_text}, raw=True)
