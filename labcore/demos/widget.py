"""The widget that displays a scene with its question, controls and buttons."""

import io
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from labcore.demos.frame_renderer import FrameRenderer
from labcore.demos.snapshot import display_with_snapshot
from labcore.locale import Message, format_text
from labcore.plots.demos.scene import WIDTH, Choice, ControlValues, Label, Scene, Slider, Switch

SNAPSHOT_WIDTH = 720  # pixels
RESAMPLE_LABEL = Message("new_sample", "New sample")


def describe_control(control: Slider | Choice | Switch) -> dict[str, Any]:
    """Return the JSON description of `control` for `widget.js`."""
    description = control._asdict() | {"type": type(control).__name__, "label": str(control.label)}
    if not isinstance(control, Slider):
        return description
    low, high = control.limits
    is_integer = isinstance(control.step, int) and not control.logarithmic
    if is_integer:
        error = format_text("Type a whole number from {low:g} to {high:g}.", low=low, high=high)
    else:
        error = format_text("Type a number from {low:g} to {high:g}.", low=low, high=high)
    return description | {"limits": [low, high], "isInteger": is_integer, "error": error}


def get_label_key(label: Label) -> str:
    """Return the id of a `Message`, or `label` itself if it is a str."""
    return label.id if isinstance(label, Message) else label


class Demo(anywidget.AnyWidget):
    """An interactive view of a `Scene`.

    The browser keeps one request in flight and merges the changes made meanwhile, so a fast drag
    queues no frames. Once the controls rest, it requests the frame at its displayed width.

    Attributes:
        values: Current value of each control, by name.
        actions: Callback of each button, by the `get_label_key` of its label.
        frame: The `image` as a data URL, the `values` that it shows, whether it `isDraft`, and the
            `requestId` that it answers.
    """

    _esm = Path(__file__).with_name("widget.js").read_text()
    _css = Path(__file__).with_name("widget.css").read_text()
    description = traitlets.Dict().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.seed = 0
        scene.sample(self.seed)
        self.renderer = FrameRenderer(scene)
        self.values = scene.get_defaults()
        self.request_id: str | None = None
        actions = {label: partial(self.apply_preset, label) for label in scene.presets}
        if scene.simulated:
            actions[RESAMPLE_LABEL] = partial(self.resample_scene)
        self.actions: dict[str, Callable[[], None]] = {
            get_label_key(label): action for label, action in actions.items()
        }
        description = {
            "question": str(scene.question),
            "alt": str(scene.alt),
            "controls": [[name, describe_control(spec)] for name, spec in scene.controls.items()],
            "buttons": [[get_label_key(label), str(label)] for label in actions],
            "statuses": {
                "waiting": format_text("The picture is out of date: the kernel does not answer."),
                "disconnected": format_text("This demo is disconnected from its kernel."),
                "failed": format_text("The picture cannot be drawn for these values."),
            },
            "remedy": format_text(
                "If Jupyter has stopped, start it again. "
                "After a restart, run the cells above and then this one."
            ),
        }
        super().__init__(description=description, frame=self._build_frame())
        self.on_msg(self._handle_request)

    def set_values(self, values: ControlValues) -> None:
        """Set the controls named in `values`, and render one frame."""
        self.values = self.values | dict(values)
        self.frame = self._build_frame()

    def apply_preset(self, label: Label) -> None:
        """Set the values of `scene.presets[label]`, and reset the other controls."""
        self.set_values(self.scene.get_defaults() | dict(self.scene.presets[label]))

    def resample_scene(self) -> None:
        """Generate the sample of the next seed, and keep the control values."""
        self.seed += 1
        self.scene.sample(self.seed)
        self.renderer = FrameRenderer(self.scene)
        self.set_values({})

    def _build_frame(self, width: int | None = None) -> dict[str, Any]:
        """Render a lossless frame of `width` pixels, or a draft if `width` is None."""
        image = self.renderer.render_frame(self.values, width or WIDTH)
        buffer = io.BytesIO()
        if width:
            image.save(buffer, image_format := "png", compress_level=1)
        else:  # JPEG encodes several times faster than PNG
            image.save(buffer, image_format := "jpeg", quality=88, subsampling="4:2:2")
        return {
            # A browser decodes a data URL immediately, but fetches a blob from another process.
            "image": f"data:image/{image_format};base64,{b64encode(buffer.getvalue()).decode()}",
            "values": self.values,
            "isDraft": not width,
            "requestId": self.request_id,
        }

    def _handle_request(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        """Answer a request of `widget.js`, which has an `id` and `values`, `action` or `width`."""
        self.request_id = request["id"]
        try:
            if "values" in request:
                self.set_values(request["values"])
            elif "action" in request:
                self.actions[request["action"]]()
            else:
                self.frame = self._build_frame(request["width"])
        except BaseException:  # also an interrupt: the browser waits for an answer
            failure = {"values": self.values, "requestId": self.request_id, "hasFailed": True}
            self.frame = self.frame | failure
            raise

    def _ipython_display_(self) -> None:
        alt = f"{self.scene.alt} {self.scene.question}"
        display_with_snapshot(self, self.renderer.render_frame(self.values), alt, SNAPSHOT_WIDTH)
