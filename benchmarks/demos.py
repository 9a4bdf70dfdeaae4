"""Latency from a slider event to the new frame, in JupyterLab under headless Chromium.

The baseline is the same scene under `interact` with inline matplotlib. Measurements of the demo
and of the baseline alternate, and the table gives the medians. In both windows the baseline has the
resolution of a draft frame.

    python benchmarks/demos.py [--moves N] [DEMO ...]
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path
from statistics import median

import nbformat

sys.path.append(str(Path(__file__).parents[1] / "tests"))
browser = importlib.import_module("browser")

SLIDERS = {  # the measured slider of each demo; each triggers a full recomputation
    "turn_the_line": "angle",
    "four_panels": "distance",
    "priors_and_threshold": "p",
    "lda_against_qda": "stretch",
    "units": "factor",
    "too_few_rows": "k",
}
VIEWPORTS = ((1280, 720), (1920, 1080))

CELL_TEMPLATE = """
import ipywidgets, labcore, matplotlib.pyplot as plt
from labcore.plots.demos import scene

demo = labcore.demos.{name}()
display(demo)

baseline = labcore.demos.{name}().scene
def draw_inline(value):
    size = (scene.WIDTH / scene.DPI, scene.HEIGHT / scene.DPI)
    baseline.lay_out(plt.figure(figsize=size, dpi=scene.DPI))
    baseline.draw(**baseline.get_defaults() | {{"{slider}": value}})
    plt.show()

control = baseline.controls["{slider}"]
slider_type = ipywidgets.IntSlider if isinstance(control.step, int) else ipywidgets.FloatSlider
slider_type = ipywidgets.FloatLogSlider if control.logarithmic else slider_type
slider = slider_type(value=control.value, min=control.low, max=control.high, step=control.step)
ipywidgets.interact(draw_inline, value=slider).widget.add_class("baseline-{name}");
"""

# Moves a slider one step, and times the first animation frame after the image loads.
MEASURE_MOVE_JS = """(box, [slider, step]) => new Promise((resolve, reject) => {
    setTimeout(reject, 60000, "timed out waiting for a frame");
    const start = performance.now();
    box.addEventListener("load", () => {
        requestAnimationFrame(() => resolve(performance.now() - start));
    }, {capture: true, once: true});
    const range = box.querySelector(`[data-name=${slider}] [type=range]`);
    const key = step > 0 ? "ArrowRight" : "ArrowLeft";
    range?.stepUp(step);
    range?.dispatchEvent(new Event("input"));
    box.querySelector(".noUi-handle")?.dispatchEvent(new KeyboardEvent("keydown", {key}));
})"""
IS_AT_REST_JS = """() => {
    const image = document.querySelector(".labcore-demo img");
    return image.src.startsWith("data:image/png") && image.naturalWidth == image.width;
}"""
WARM_UP_MOVES = 1


def run_demo_cell(page, name):
    """Replace the notebook's only cell with the demo `name` and its baseline, and run it."""
    page.evaluate(
        "code => jupyterapp.shell.currentWidget.model.cells.get(0).sharedModel.setSource(code)",
        CELL_TEMPLATE.format(name=name, slider=SLIDERS[name]),
    )
    browser.run_all_cells(page)
    page.wait_for_selector(f".baseline-{name} img")


def measure_latency(page, name, move_count):
    """Return the median latencies of the demo and of the baseline, in milliseconds."""
    latencies = {".labcore-demo": [], f".baseline-{name}": []}
    for move in range(WARM_UP_MOVES + move_count):
        step = (1, -1)[move // 4 % 2]  # stays within the slider's range
        for selector, samples in latencies.items():
            # The demo's full-resolution frame must not compete with either measurement.
            page.eval_on_selector(".labcore-demo", "box => box.scrollIntoView()")
            page.wait_for_function(IS_AT_REST_JS)
            page.eval_on_selector(selector, "box => box.scrollIntoView()")
            # A fixed delay would start every move at the same phase of the 60 Hz refresh.
            page.wait_for_timeout(300 + (1000 / 60) * (move / move_count))
            samples.append(page.eval_on_selector(selector, MEASURE_MOVE_JS, [SLIDERS[name], step]))
    return [median(samples[WARM_UP_MOVES:]) for samples in latencies.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("demos", nargs="*", metavar="DEMO", help=", ".join(SLIDERS))
    parser.add_argument("--moves", type=int, default=7)
    args = parser.parse_args()
    print("| Demo | Window | labcore, ms | `interact`, ms | Times faster |\n|---|---|--:|--:|--:|")
    with (
        tempfile.TemporaryDirectory() as directory,
        browser.run_jupyterlab(directory) as address,
        browser.launch_chromium() as chrome,
    ):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(directory, "benchmark.ipynb"))
        page = browser.open_notebook(chrome, address, "benchmark.ipynb")
        browser.execute_command(page, "application:toggle-left-area")  # widens the output area
        # The demo is then about as large as on the demo page in the same window.
        page.evaluate("document.body.style.setProperty('--labcore-size', 'calc(100vw / 80)')")
        for name in args.demos or SLIDERS:
            run_demo_cell(page, name)
            for width, height in VIEWPORTS:
                page.set_viewport_size({"width": width, "height": height})
                demo_ms, baseline_ms = measure_latency(page, name, args.moves)
                print(
                    f"| `{name}` | {width}×{height} | {demo_ms:.0f} | {baseline_ms:.0f} "
                    f"| {baseline_ms / demo_ms:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
