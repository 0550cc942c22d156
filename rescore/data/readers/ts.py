"""The .ts format of the UCR and UEA archives: channels and the label, separated by colons."""

from collections.abc import Iterator
from pathlib import Path

from rescore.data.labels import canonical
from rescore.data.layout import Layout
from rescore.data.readers.contents import NO_LABEL, Contents, Expected, assemble
from rescore.data.readers.table import filled
from rescore.data.readers.text import Line, data_section, lines
from rescore.errors import InputError


def read(path: Path, layout: Layout, like: Expected | None) -> Contents:
    head, body = data_section(path, lines(path, ("#", "%")))
    tags = {words[0].lower(): words[1:] for line in head if (words := line.text.split())}
    stated = {tag for tag, words in tags.items() if words and words[0].lower() == "true"}
    for tag in stated & {"@timestamps", "@targetlabel"}:
        raise InputError(f"{path}: files with '{tag} true' are not supported.")
    if "@classlabel" not in tags:
        raise InputError(f"{path}: the line '@classLabel true' or '@classLabel false' is missing.")
    labelled = "@classlabel" in stated
    labels = [line.text.rpartition(":")[2].strip() for line in body] if labelled else None
    length = tags.get("@serieslength", [])[:1] if "@equallength" in stated else []
    if labels and (declared := tags["@classlabel"][1:]):
        _check_declared(body, labels, declared)

    def channels(line: Line) -> Iterator[list[str]]:
        for text in line.text.split(":")[: -1 if labelled else None]:
            cells = filled(text.split(","))
            if length and length != [str(len(cells))]:
                raise line.error(f"{len(cells)} values, but @seriesLength is {length[0]}.")
            yield cells

    values = (line.channels(list(channels(line))) for line in body)
    signals = assemble(values, labels, [line.place for line in body])
    return Contents(signals, layout.model_copy(update={"label": "last"}))


def _check_declared(body: list[Line], labels: list[str], declared: list[str]) -> None:
    """A line that was cut short ends in values, which must not pass for a class."""
    allowed = {name.lower() for name in [*canonical(name[:200] for name in declared), *NO_LABEL]}
    for line, label in zip(body, canonical(label[:200] for label in labels), strict=True):
        if label.lower() not in allowed:
            raise line.error(f"the label {str(label)[:40]!r} is not listed after @classLabel.")
