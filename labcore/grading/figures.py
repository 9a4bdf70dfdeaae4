"""Students' figures, stored as PNG files that are named by their content."""

import base64
import hashlib
import io
from dataclasses import dataclass
from pathlib import Path

lazy from PIL import Image

from labcore.files import write_atomically
from labcore.locale import format_text
from labcore.workbook.task import Json

MAX_SIDE_PIXELS = 1200
MAX_SOURCE_PIXELS = 50_000_000  # admits a photograph from a phone


@dataclass(frozen=True)
class Figure:
    """A stored image. `width` and `height` are in pixels, and `alt_text` may be empty."""

    file_name: str
    width: int
    height: int
    alt_text: str

    def get_path(self, state_directory: Path) -> Path:
        """Return the path of the PNG file."""
        return state_directory / "figures" / self.file_name

    def format_alt_text(self) -> str:
        """Return `alt_text`, or a generic description."""
        return self.alt_text or format_text("A figure from the student's notebook.")


def save_figure(state_directory: Path, bundle: Json, alt_text: str) -> Figure | None:
    """Store the image in the MIME `bundle`, re-encoded so that only its pixels are kept.

    Returns:
        The figure, or None if `bundle` holds no valid PNG or JPEG within `MAX_SOURCE_PIXELS`.
    """
    buffer = io.BytesIO()
    try:
        content = base64.b64decode("".join(bundle.get("image/png") or bundle["image/jpeg"]))
        image: Image.Image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))
        if image.width * image.height > MAX_SOURCE_PIXELS:
            return None
        if image.mode != "P" or max(image.size) > MAX_SIDE_PIXELS:
            image = image.convert("RGBA")
            image.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
            background = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(background, image).convert("RGB")
            image = image.quantize(method=Image.Quantize.FASTOCTREE)
        image.save(buffer, "png", compress_level=3)
    except Exception:  # each decoder has its own exception types
        return None
    digest = hashlib.sha256(buffer.getvalue()).hexdigest()[:24]
    figure = Figure(f"{digest}.png", image.width, image.height, alt_text)
    if not (path := figure.get_path(state_directory)).exists():
        write_atomically(path, buffer.getvalue())
    return figure
