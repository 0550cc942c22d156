"""Fill in the Jinja templates of ``report/`` and ``paper/``, which hold all the reports' prose.

A template's name says what it produces. In ``NAME.md.j2``, every ``{{ value }}`` is escaped, so a
name that a user chose cannot act as Markdown. ``NAME.txt.j2`` produces plain text and escapes
nothing; a Markdown template may call its macros, whose text is then escaped like any other value.

Wrap the lines of a template freely. A line break inside a paragraph, a bullet or a table row
becomes a space, and a blank line ends the paragraph.
"""

import functools
import re
from pathlib import Path

import jinja2
from jinja2.runtime import Context
from markdown_it import MarkdownIt
from tabulate import tabulate

from rescore.analysis import tables
from rescore.report import filters

_FOLDERS = [Path(__file__).parents[1] / package / "templates" for package in ("report", "paper")]
_MARKDOWN_SYNTAX = re.compile(
    r"""
    [\\`*\[\]<>|&$~#]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore, unless it is inside a word
    | (?:^|(?<=^[ ]))[+=-](?![\w.])  # the start of a bullet or a rule, but not a number's sign
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^( ?\d+)([.)])(?= |$)")
# A line that starts with "- " or "|" is a new bullet or table row, unless it is indented.
_WRAPPED_LINE = re.compile(r"(?<=\S) *\n(?!- |\|) *(?=\S)")


def render(template: str, **values: object) -> str:
    """Return the text of a template, filled in with the given values. A missing one is an error."""
    text = _unwrap(environment().get_template(template).render(values))
    return re.sub(r"\s*\n\s*\n *", "\n\n", text).strip() + "\n"


def render_variables(template: str, **values: object) -> dict[str, str]:
    """Return each text that a template defines with ``{% set name %}``, on one line."""
    module = environment().get_template(template).make_module(values)
    texts = {name: text for name, text in vars(module).items() if not name.startswith("_")}
    return {name: " ".join(text.split()) for name, text in texts.items()}


def markdown_to_html(markdown: str) -> str:
    """Return a Markdown page as a fragment of HTML, in which any tag of the page stays text."""
    converter = MarkdownIt("commonmark", {"html": False}).enable("table")
    return '<meta charset="utf-8">\n' + converter.render(markdown)


def escape_markdown(value: object) -> str:
    """Return a value as one line of Markdown that displays exactly the value's text."""
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(value)))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


@functools.cache
def environment() -> jinja2.Environment:
    """Return the Jinja environment that loads the templates and gives them the filters."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDERS),
        undefined=jinja2.StrictUndefined,
        finalize=_escape_in_markdown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= filters.FILTERS | {
        "table": _align_table,
        "reservoir_name": tables.reservoir_name,
        "setting_name": tables.setting_name,
        "settings_text": tables.settings_text,
    }
    return templates


@jinja2.pass_context
def _escape_in_markdown(context: Context, value: object) -> object:
    """Escape the value of a ``{{ ... }}`` if the template that holds it produces Markdown."""
    return escape_markdown(value) if str(context.name).endswith(".md.j2") else value


def _unwrap(text: str) -> str:
    """Put each paragraph, bullet and table row of a text on one line."""
    return _WRAPPED_LINE.sub(" ", text)


def _align_table(rows: str) -> str:
    """Return rows written as ``| a | b`` as an aligned Markdown table; the first is the header.

    This is the filter ``table``. It leaves out a column that has nothing under its header.
    """
    lines = [line.strip() for line in _unwrap(rows).splitlines() if line.strip()]
    cells = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:]] for line in lines]
    columns = [column for column in zip(*cells, strict=True) if any(column[1:])]
    table = list(zip(*columns, strict=True))
    return tabulate(table, "firstrow", tablefmt="pipe", disable_numparse=True) + "\n"
