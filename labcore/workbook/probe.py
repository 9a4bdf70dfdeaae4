"""The part of a check that runs in the student's kernel. It calls functions and reads variables.

The grader executes its own copy of this file there, so it imports nothing from labcore.
Requests and replies are JSON, because unpickling a reply would run the student's code.
"""

import ast
import base64
import contextlib
import inspect
import itertools
import linecache
import operator
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from IPython.core.getipython import get_ipython
lazy from IPython.utils.capture import capture_output
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import Collection, PathCollection
lazy from matplotlib.colors import to_rgba
lazy from matplotlib.lines import Line2D
lazy from matplotlib.markers import MarkerStyle

type Json = dict[str, Any]
type Namespace = dict[str, Any]

REPLAY_FLAG = "__labcore_replay__"  # defined in the namespace of a replay
MONITORING_TOOL_ID = 4  # unassigned in `sys.monitoring`
# The parts of labcore that show or load something, or serve the check, and solve no task.
_PERMITTED_PATHS = (
    "__init__.py",
    *(f"{package}{os.sep}" for package in ("data", "demos", "execution", "plots")),
    *(f"workbook{os.sep}{module}.py" for module in ("given", "probe", "session", "substitutes")),
)

MAX_ARRAY_SIZE = 500_000  # the largest right answer has 100,000 entries
MAX_RECORD_SIZE = 64  # a larger array is data, and may hold any number by chance
MAX_PANELS = 12


def encode_array(array: np.ndarray) -> Json:
    """Return the JSON form of a numeric `array`, as float64 or complex128."""
    is_complex = np.iscomplexobj(array)
    content = array.astype("<c16" if is_complex else "<f8", copy=False).tobytes()
    return {
        "array": base64.b64encode(content).decode("ascii"),
        "shape": list(array.shape),
        "is_complex": is_complex,
    }


def decode_array(encoded: Json) -> np.ndarray:
    """Return a writable copy of the array that `encode_array` encoded."""
    dtype = "<c16" if encoded["is_complex"] else "<f8"
    return np.frombuffer(base64.b64decode(encoded["array"]), dtype).reshape(encoded["shape"]).copy()


def get_scatter_coordinates_3d(collection: Collection) -> ArrayLike | None:
    """Return the (3, n) coordinates of a 3-D scatter plot, or None for another `collection`.

    This adapts a private attribute: matplotlib's public `get_offsets` returns the 2-D projection.
    """
    return getattr(collection, "_offsets3d", None)


def _generate_series(axes: Axes) -> Iterator[tuple[np.ndarray, list[Any]]]:
    """Yield the points, (n, 2) or (n, 3), of each visible artist that draws markers.

    Each comes with its markers' vertices, face colours and edge colours, which repeat cyclically.
    """
    is_3d = axes.name == "3d"
    for artist in axes.get_children():
        points: Any = None
        if isinstance(artist, PathCollection):
            points = get_scatter_coordinates_3d(artist) if is_3d else artist.get_offsets()
            artist.update_scalarmappable()
            # The 3-D override shades the colours, and sorts them by depth.
            faces, edges = Collection.get_facecolor(artist), Collection.get_edgecolor(artist)
            styles = [[path.vertices for path in artist.get_paths()], faces, edges]
        elif isinstance(artist, Line2D) and (marker := MarkerStyle(artist.get_marker())):
            points = artist.get_data_3d() if is_3d else artist.get_xydata()  # type: ignore[attr-defined]
            colours = artist.get_markerfacecolor(), artist.get_markeredgecolor()
            vertices = marker.get_path().transformed(marker.get_transform()).vertices
            styles = [[vertices], *([to_rgba(each, artist.get_alpha())] for each in colours)]
        if points is not None and artist.get_visible():
            points = np.asarray(points, dtype=float)
            yield points.T if is_3d else points, styles


def _has_label(axes: Axes, letter: str) -> bool:
    """Return whether the axis `letter`, an axis shared with it or its figure has a label."""
    owners = [axes]
    labels = []
    if axes.name != "3d":
        owners = getattr(axes, f"get_shared_{letter}_axes")().get_siblings(axes)
    if letter != "z":
        figures = axes.get_figure(root=False), axes.get_figure(root=True)
        labels = [getattr(figure, f"get_sup{letter}label")() for figure in figures]
    labels += [getattr(owner, f"get_{letter}label")() for owner in owners]
    return any(label.strip(". ") for label in labels)  # "..." is the hints' placeholder


def _encode_axes(axes: Axes) -> Json:
    """Return a panel's position, whether it is labelled, and a table with a row for each point.

    The columns are the coordinates, the artist's index, and the ids of its three styles.
    """
    letters = "xyz" if axes.name == "3d" else "xy"
    style_ids: dict[bytes, int] = {}
    blocks, size = [np.empty((0, len(letters) + 4))], 0
    for index, (points, styles) in enumerate(_generate_series(axes)):
        if size + points.size > MAX_ARRAY_SIZE:
            continue
        size += points.size
        block = np.full((len(points), len(letters) + 4), float(index))
        block[:, :-4] = points
        for column, values in enumerate(styles, start=-3):
            ids = [style_ids.setdefault(np.array(v).tobytes(), len(style_ids)) for v in values]
            block[:, column] = np.resize(ids or -1, len(points))
        blocks.append(block)
    return {
        "points": encode_array(np.vstack(blocks)),
        "extents": list(map(float, axes.bbox.extents)),
        "is_labelled": all(_has_label(axes, letter) for letter in letters),
    }


def _encode_content(value: Any) -> Json:
    if isinstance(value, str):
        return {"text": value[:100]}
    # Unlike `isinstance`, this does not import matplotlib.
    if any(base.__module__ == "matplotlib.artist" for base in type(value).__mro__):
        with contextlib.suppress(AttributeError):
            return {"panels": [_encode_axes(axes) for axes in value.figure.axes[:MAX_PANELS]]}
    if value is not None:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            array = np.asarray(value)
            return encode_array(array) if array.size <= MAX_ARRAY_SIZE else {"size": array.size}
    return {}


def _encode_value(value: object) -> Json:
    return {"type": type(value).__name__, **_encode_content(value)}


def _get_missing_module(error: BaseException) -> str:
    """Return the module that `error` reports as not installed, or ""."""
    return (error.name or "") if isinstance(error, ModuleNotFoundError) else ""


def _encode_exception(error: BaseException, namespace: Namespace) -> Json:
    """Return the type and text of `error`, and its last three frames in the student's code."""
    frames = [
        (frame.f_code.co_name, linecache.getline(frame.f_code.co_filename, number).strip()[:200])
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace
    ]
    return {
        "type": type(error).__name__,
        "text": str(error)[:400],
        "frames": frames[-3:],
        "missing_module": _get_missing_module(error),
    }


@contextlib.contextmanager
def _monitor_calls(directories: tuple[str, ...]) -> Iterator[list[str]]:
    """Yield a list that receives the file of each call that delegates work to `directories`."""
    files: list[str] = []
    package_directories = (each for each in directories if each.endswith(f"labcore{os.sep}"))
    permitted = tuple(each + path for each in package_directories for path in _PERMITTED_PATHS)

    def record_call(code: CodeType, _: int) -> object:
        if not code.co_filename.startswith(directories):
            return sys.monitoring.DISABLE
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code is not _call_function.__code__:
            if frame.f_code.co_filename.startswith(directories):
                code = frame.f_code  # the outermost frame is the one that the student called
            frame = frame.f_back
        if frame and code.co_name != "<module>" and not code.co_filename.startswith(permitted):
            files.append(code.co_filename)
        return None

    if not directories:
        yield files
        return
    monitoring = sys.monitoring
    monitoring.use_tool_id(MONITORING_TOOL_ID, "labcore")
    monitoring.register_callback(MONITORING_TOOL_ID, monitoring.events.PY_START, record_call)
    monitoring.set_events(MONITORING_TOOL_ID, monitoring.events.PY_START)
    try:
        yield files
    finally:
        monitoring.free_tool_id(MONITORING_TOOL_ID)


def _bind_generator(function: Any, input_count: int, rng: np.random.Generator) -> Any:
    """Return `function` with `rng` bound by name, or after the inputs, if it accepts either."""
    signature = inspect.signature(function)
    if "rng" in signature.parameters:
        return lambda *inputs: function(*inputs, rng=rng)
    with contextlib.suppress(TypeError):
        signature.bind(*range(input_count), rng)
        return lambda *inputs: function(*inputs, rng)
    return function


def _call_function(namespace: Namespace, request: Json, forbidden_files: list[str]) -> Json:
    """Call the student's function, and record mutated arguments and forbidden library calls."""
    function = namespace[request["call"]]
    originals = [decode_array(x) if isinstance(x, dict) else x for x in request["arguments"]]
    arguments = [x.copy() if isinstance(x, np.ndarray) else x for x in originals]
    if request["seed"] is not None:
        function = _bind_generator(function, len(arguments), np.random.default_rng(request["seed"]))
    forbidden_files.clear()
    result = function(*arguments)
    is_sequence = request["output_count"] > 1 and isinstance(result, tuple | list)
    return {
        "values": [_encode_value(value) for value in (result[:10] if is_sequence else [result])],
        "mutated": [not np.array_equal(*pair) for pair in zip(originals, arguments, strict=True)],
        "forbidden_file": forbidden_files[0] if forbidden_files else "",
    }


@contextlib.contextmanager
def _discard_figures() -> Iterator[None]:
    """Keep pyplot from drawing on the open figures, or showing new ones, which are then closed."""
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        yield
        return
    open_numbers, show = set(pyplot.get_fignums()), pyplot.show

    def close_new_figures(*args: object, **kwargs: object) -> None:
        for number in set(pyplot.get_fignums()) - open_numbers:
            pyplot.close(number)

    if open_numbers:
        pyplot.figure()
    pyplot.show = close_new_figures
    try:
        yield
    finally:
        pyplot.show = show
        close_new_figures()


def _run_step(namespace: Namespace, step: Json) -> BaseException | None:
    """Run one step of a replay, and return the exception that it raised, if any."""
    try:
        if "assign" in step:
            namespace[step["assign"]] = decode_array(step["value"])[()]
        elif "record" in step:
            namespace[REPLAY_FLAG].append(eval(step["record"], namespace))
        else:
            code, filename = step["code"], f"<replay {hash(step['code'])}>"
            linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
            tree, shell = ast.parse(code), get_ipython()
            exec(compile(shell.transform_ast(tree) if shell else tree, filename, "exec"), namespace)
    except (Exception, SystemExit) as error:
        return error
    return None


def _run_insertion(namespace: Namespace, step: Json, cleanup: contextlib.ExitStack) -> None:
    """Run `step`. A function that it replaces is also replaced in its module, until `cleanup`."""
    original = namespace.get(name := step.get("replaces", ""))
    _run_step(namespace, step)
    module_globals = getattr(original, "__globals__", {})
    if original is not None and module_globals.get(name) is original:
        module_globals[name] = namespace[name]
        cleanup.callback(module_globals.update, {name: original})


def _replay_steps(namespace: Namespace, request: Json, cleanup: contextlib.ExitStack) -> Json:
    """Run statements in a scratch namespace, as the grader runs cells, and answer requests there.

    A statement that raises is skipped, and after a `NameError` it is retried after the others.
    """
    hidden_names = set(request["hidden_names"])
    scratch = {name: value for name, value in namespace.items() if name not in hidden_names}
    scratch[REPLAY_FLAG] = []
    steps, missing_module = request["replay"], ""
    while True:
        failed_steps: list[Json] = []
        for _, cell_steps in itertools.groupby(steps, operator.itemgetter("cell_index")):
            with _discard_figures():
                for step in cell_steps:
                    error = _run_step(scratch, step)
                    for insertion in step["then"]:
                        _run_insertion(scratch, insertion, cleanup)
                    if error:
                        missing_module = missing_module or _get_missing_module(error)
                        failed_steps += [step] if isinstance(error, NameError) else []
                    else:  # a retry must not overwrite a later assignment
                        names = set(step["names"])
                        failed_steps = [s for s in failed_steps if names.isdisjoint(s["names"])]
        if len(failed_steps) in (0, len(steps)):
            break
        steps = failed_steps
    replies = answer_requests(scratch, request["requests"])
    return {"replies": replies, "missing_module": missing_module}


def _contains_value(container: object, value: np.ndarray) -> bool:
    """Return whether `container` holds `value` to three decimals."""
    if isinstance(container, dict):
        container = tuple(container.values())
    if isinstance(container, tuple):
        return any(_contains_value(item, value) for item in container)
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        entries = np.abs(np.asarray(container, dtype=float)).ravel()
        if entries.size <= MAX_RECORD_SIZE:
            differences = np.abs(np.abs(value).reshape(-1, 1) - entries)
            return bool((differences <= 1e-3 * max(np.abs(value).max(), 0.5)).any(axis=1).all())
    return False


def _answer_request(namespace: Namespace, request: Json, forbidden_files: list[str]) -> object:
    if "replay" in request:
        with contextlib.ExitStack() as cleanup:
            return _replay_steps(namespace, request, cleanup)
    if "module" in request:
        return [
            name for name in request["names"] if hasattr(sys.modules.get(request["module"]), name)
        ]
    if "find" in request:
        return _contains_value(tuple(namespace[REPLAY_FLAG]), decode_array(request["find"]))
    names = request.get("read") or [request["call"]]
    for name in names:
        if name not in namespace:
            return {"undefined": name}
    try:
        if "read" in request:
            return {"values": [_encode_value(namespace[name]) for name in names]}
        return _call_function(namespace, request, forbidden_files)
    except (Exception, SystemExit) as error:
        return {"error": _encode_exception(error, namespace)}


def answer_requests(namespace: Namespace, requests: list[Json]) -> list[Any]:
    """Return a reply to each request, and discard what the student's code shows or warns.

    Args:
        namespace: The notebook's global variables.
        requests: The result of `judge.build_requests`, or a replay that `Assessment` built.
    """
    directories = {path for each in requests for path in each.get("forbidden_directories", ())}
    with (
        capture_output(),
        warnings.catch_warnings(action="ignore"),
        _discard_figures(),
        _monitor_calls(tuple(directories)) as forbidden_files,
    ):
        return [_answer_request(namespace, request, forbidden_files) for request in requests]
