"""Validation and embedding of a notebook's images, in encodings that every format supports."""

import base64
import io
from collections.abc import Mapping
from html import escape

lazy from PIL import Image, ImageOps

type MimeBundle = Mapping[str, str]

MIME_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
MAX_PIXEL_COUNT = 60_000_000
MAX_DISPLAY_WIDTH, MAX_DISPLAY_HEIGHT = 620, 760  # CSS pixels of an A4 page within its margins
MAX_STORED_SIDE = 2400  # pixels; more would only increase the file size


def render_image(bundle: MimeBundle, alt: str, width: float | None = None) -> str | None:
    """Return an `<img>` element that embeds the image in `bundle` and fits a page.

    Args:
        bundle: Base64 data by MIME type, as in a cell's output or attachment.
        alt: The alternative text.
        width: The display width in the notebook in CSS pixels. Defaults to the image's own.

    Returns:
        The element, or None if `bundle` has no valid image of at most `MAX_PIXEL_COUNT` pixels.
    """
    encoded = next((bundle[mime_type] for mime_type in MIME_TYPES if mime_type in bundle), "")
    if not encoded:
        return None
    try:
        content = base64.b64decode("".join(encoded))  # nbformat may store a list of lines
        formats = [mime_type.removeprefix("image/").upper() for mime_type in MIME_TYPES]
        image = Image.open(io.BytesIO(content), formats=formats)
        if image.width * image.height > MAX_PIXEL_COUNT:
            return None
        image.load()
    except TypeError, ValueError, OSError, SyntaxError, Image.DecompressionBombError:
        return None
    encoding, size = "jpeg" if image.format in ("JPEG", "MPO") else "png", image.size
    if image.format != "PNG" or max(size) > MAX_STORED_SIDE:
        converted = ImageOps.exif_transpose(image).convert("RGB" if encoding == "jpeg" else "RGBA")
        size = converted.size
        converted.thumbnail((MAX_STORED_SIDE, MAX_STORED_SIDE))
        converted.save(stream := io.BytesIO(), encoding, quality=90)
        content = stream.getvalue()
    width = width or size[0] * 96 / max(image.info.get("dpi", (96,))[0], 72)
    # At 75% of its size in inches, a plot's 10-point labels are about as large as the code.
    width = min(0.75 * width, MAX_DISPLAY_WIDTH, MAX_DISPLAY_HEIGHT * size[0] / size[1])
    data_url = f"data:image/{encoding};base64,{base64.b64encode(content).decode()}"
    return f'<img src="{data_url}" alt="{escape(alt)}" width="{max(1, round(width))}">'
