"""Extraction and validation of translations, and the notebooks that are generated from them."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labcore.locale import catalogues
from labcore.workbook.build import find_translation_problems
from labcore.workbook.course import load_default_course
from labcore.workbook.locations import COURSE_ROOT
from labcore.workbook.translation import collect_notebook_texts, translate_notebook


def write_catalogue(path, translations):
    catalogue = catalogues.merge_catalogue(path, "ru", dict.fromkeys(translations, "source"))
    for text, translation in translations.items():
        catalogue[text].string = translation
    path.write_bytes(catalogues.serialize_catalogue(catalogue, ".po"))


def find_problem_ids(path, text):
    catalogue = catalogues.merge_catalogue(path, "ru", {text: "source"})
    return [problem.id for problem in catalogues.find_problems(catalogue)]


def test_every_shipped_translation_is_complete_and_consistent():
    problems = find_translation_problems(load_default_course(), COURSE_ROOT)
    assert [f"{path}: {problem}" for path, problem in problems] == []


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        (r"В строке {row} стоит $x_\text{нов}$, см. [урок](01.ipynb).", []),
        ("", ["translation_missing"]),
        (r"В строке {line} стоит $x_\text{нов}$, см. [урок](01.ipynb).", ["translation_differs"]),
        (r"В строке {row} стоит $y_\text{нов}$, см. [урок](01.ipynb).", ["translation_differs"]),
        (r"В строке {row} стоит $x_\text{нов}$, см. [урок](02.ipynb).", ["translation_differs"]),
    ],
)
def test_translation_must_keep_placeholders_formulas_and_links(tmp_path, translation, expected):
    text = r"Row {row} holds $x_\text{new}$: see [the lesson](01.ipynb)."
    write_catalogue(tmp_path / "ru.po", {text: translation})
    assert find_problem_ids(tmp_path / "ru.po", text) == expected


def test_reworded_text_makes_its_translation_outdated(tmp_path):
    write_catalogue(tmp_path / "ru.po", {"The file is empty.": "Файл пуст."})
    assert find_problem_ids(tmp_path / "ru.po", "The file is not empty.") == [
        "translation_outdated"
    ]


def test_templates_are_extracted_from_source(tmp_path):
    (path := tmp_path / "module.py").write_text(
        'format_text("A {x}" " B", x=f"{y}")\nMessage("id", "C")\nMessage("id", text)\n'
        'PluralMessage("id", "{count} row", "{count} rows", 2)\nprint("D")'
    )
    assert list(catalogues.extract_texts(path)) == ["A {x} B", "C", ("{count} row", "{count} rows")]


def test_notebook_keeps_its_code_and_markers():
    code = 'import labcore\n\nprint(f"share {q:.1%}")  # the answer\nlab.check("share")'
    markdown = "See [one](../exercises/01.ipynb).\n\n<!-- given: see -->"
    notebook = new_notebook(cells=[new_markdown_cell(markdown), new_code_cell(code)])
    texts = ["See [one](../exercises/01.ipynb).", "share {q:.1%}", "the answer"]
    assert list(collect_notebook_texts(notebook, "source")) == texts
    russian = ["См. [1](../exercises/01.ipynb).", "доля {q:.1%}", "ответ"]
    translated = translate_notebook(notebook, dict(zip(texts, russian, strict=True)), "ru")
    assert [cell.source for cell in translated.cells] == [
        "См. [1](../../exercises/ru/01.ipynb).\n\n<!-- given: see -->",
        'import labcore\n\nlabcore.set_language("ru")\n\n'
        'print(f"доля {q:.1%}")  # ответ\nlab.check("share")',
    ]
