"""Fast rendering of a scene's frames.

Matplotlib spends most of its time on axes, ticks and text. The static layer is therefore rendered
once. Each frame blits its dynamic artists, which are pooled, and Pillow draws their text.
"""

from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from threadpoolctl import ThreadpoolController

from labcore.demos.text_renderer import TextRenderer
from labcore.plots.artist_pool import pool_artists
from labcore.plots.demos.scene import DPI, HEIGHT, WIDTH, ControlValues, Scene


class StaticLayer(NamedTuple):
    """The static artists at one resolution, and the buffers for the frames at it."""

    background: Any  # a BufferRegion, which matplotlib does not export
    image: Image.Image
    text_renderer: TextRenderer


class FrameRenderer:
    """Renders the frames of a scene over its cached static layer."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.figure = Figure((WIDTH / DPI, HEIGHT / DPI), DPI, facecolor="white")
        self.figure.set_layout_engine("none")
        self.canvas = FigureCanvasAgg(self.figure)
        scene.lay_out(self.figure)
        self.static_artists = {artist for ax in self.figure.axes for artist in ax.get_children()}
        self.layers: dict[int, StaticLayer] = {}  # by width
        self.thread_pools = ThreadpoolController()

    def get_dynamic_artists(self, ax: Axes) -> list[Artist]:
        """Return the artists of `ax` that are not in the static layer, in insertion order."""
        return [artist for artist in ax.get_children() if artist not in self.static_artists]

    def get_frame_artists(self) -> list[Artist]:
        """Return the dynamic artists of all axes, in drawing order."""
        artists = (artist for ax in self.figure.axes for artist in self.get_dynamic_artists(ax))
        return sorted(artists, key=lambda artist: artist.zorder)

    def _select_layer(self, width: int) -> StaticLayer:
        """Scale the figure to `width` pixels. Only this layer and the draft's stay cached."""
        dpi, height = DPI * width / WIDTH, round(HEIGHT * width / WIDTH)
        if dpi != self.figure.dpi:
            self.figure.set_dpi(dpi)
            self.figure.set_size_inches(width / dpi, height / dpi)
        if width not in self.layers:
            for artist in self.get_frame_artists():
                artist.remove()
            self.canvas.draw()
            background = self.canvas.copy_from_bbox(self.figure.bbox)
            image = Image.new("RGB", self.canvas.get_width_height())
            self.layers = {key: layer for key, layer in self.layers.items() if key == WIDTH}
            self.layers[width] = StaticLayer(background, image, TextRenderer(image, dpi))
        return self.layers[width]

    def render_frame(self, values: ControlValues, width: int = WIDTH) -> Image.Image:
        """Return the image for these control `values`. A later call overwrites it."""
        background, image, text_renderer = self._select_layer(width)
        previous_artists = {ax: self.get_dynamic_artists(ax) for ax in self.figure.axes}
        # BLAS threads gain nothing on small matrices, and their busy-waiting starves the browser.
        with self.thread_pools.limit(limits=1), pool_artists(previous_artists):
            self.scene.draw(**values)
        self.canvas.restore_region(background)
        renderer, texts = self.canvas.get_renderer(), []
        for artist in self.get_frame_artists():
            if type(artist) is Text and artist.get_bbox_patch() is None:
                texts.append(artist)
            else:
                artist.draw(renderer)
        image.frombytes(self.canvas.buffer_rgba(), "raw", "RGBX")
        text_renderer.draw_texts(texts)
        return image
