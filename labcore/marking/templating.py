"""What a screen receives, and the rendering of its template."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from urllib.parse import urlencode

from jinja2 import Environment
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from labcore.grading.results.pages import create_environment, render_answer
from labcore.marking.reference_values import ValueTable
from labcore.marking.state import ClassState, needs_marking
from labcore.rendering.markup import replace_unprintable


@dataclass(frozen=True)
class ScreenRequest:
    """One request for a screen. Its template gets it as `request`.

    Attributes:
        state: The class, up to date.
        screen_name: The URL's path, without the slash.
        parameters: The URL's query.
        warnings: Those of the latest publication of the results.
        complete_table: Starts computing a table's missing variants in the background.
    """

    state: ClassState
    screen_name: str
    parameters: Mapping[str, str]
    warnings: Sequence[str] = ()
    complete_table: Callable[[ValueTable], None] = lambda _: None

    @property
    def shows_names(self) -> bool:
        """Whether the instructor has asked to see who wrote each answer."""
        return bool(self.parameters.get("names"))

    def build_url(self, screen_name: str, /, **parameters: str) -> str:
        """Return the URL of a screen, which keeps the choice to show names unless it is given."""
        parameters.setdefault("names", self.parameters.get("names", ""))
        query = urlencode({key: value for key, value in parameters.items() if value}, safe="/")
        return f"/{screen_name}?{query}".removesuffix("?")


render_text = lru_cache(maxsize=2048)(render_answer)


@lru_cache(maxsize=256)
def render_python(source: str) -> Markup:
    """Return untrusted `source` as a highlighted block."""
    html = highlight(replace_unprintable(source), PythonLexer(), HtmlFormatter(nowrap=True))
    return Markup(f'<pre class="python">{html.rstrip()}</pre>')


def _format_value(value: float) -> str:
    """Return `value` with four decimals below 100, and otherwise two, without trailing zeros."""
    return f"{round(value, 4 if abs(value) < 100 else 2) + 0:.12g}".replace("-", "−")


@cache
def _get_environment() -> Environment:
    environment = create_environment("labcore.marking")
    environment.auto_reload = False
    environment.filters.update(markdown=render_text, python=render_python, value=_format_value)
    environment.tests.update(needing_mark=needs_marking)
    return environment


def render_template(name: str, request: ScreenRequest, context: Mapping[str, object]) -> bytes:
    """Return the page of the template `name`, which also gets `request` and `url`."""
    template = _get_environment().get_template(name)
    return template.render(context, request=request, url=request.build_url).encode(errors="replace")
