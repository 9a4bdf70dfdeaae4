"""Rendering of a frame's text by Pillow, which is much faster at it than matplotlib."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont

PILLOW_ANCHORS = {"left": "l", "right": "r", "center": "m", "baseline": "s", "top": "a"}
MEASURING_CONTEXT = ImageDraw.Draw(Image.new("L", (0, 0)))  # a font measures only single lines

type TextMask = tuple[Image.Image, int, int]  # glyph coverage, and its x and y from the anchor


class TextRenderer:
    """Draws text on one image, and caches each text's mask until a frame no longer has it."""

    def __init__(self, image: Image.Image, dpi: float) -> None:
        self.image, self.dpi = image, dpi
        self.masks: dict[tuple[str, FontProperties, str], TextMask] = {}

    def draw_texts(self, texts: Iterable[Text]) -> None:
        """Draw one frame's `texts`, unrotated and without formulas."""
        previous_masks, self.masks = self.masks, {}
        for text in texts:
            horizontal, vertical = text.get_horizontalalignment(), text.get_verticalalignment()
            anchor = PILLOW_ANCHORS[horizontal] + PILLOW_ANCHORS[vertical]
            key = text.get_text(), text.get_fontproperties(), anchor
            self.masks[key] = previous_masks.get(key) or _render_mask(*key, self.dpi)
            mask, left, top = self.masks[key]
            x, y = text.get_transform().transform(text.get_position())
            colour: Any = text.get_color()
            self.image.paste(colour, (round(x + left), round(self.image.height - y + top)), mask)


@lru_cache
def _load_font(properties: FontProperties, dpi: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(findfont(properties)), properties.get_size() * dpi / 72)


def _render_mask(text: str, properties: FontProperties, anchor: str, dpi: float) -> TextMask:
    text, font = text.replace(r"\$", "$"), _load_font(properties, dpi)
    left, top, right, bottom = map(round, MEASURING_CONTEXT.textbbox((0, 0), text, font, anchor))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, fill=255, font=font, anchor=anchor)
    return mask, left, top
