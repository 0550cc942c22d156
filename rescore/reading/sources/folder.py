"""Decide which files of a folder are recordings, and what their paths say about them."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rescore.reading.layout import Layout
from rescore.reading.listing import label_file, visible_files
from rescore.reading.parsed import note, warn
from rescore.reading.parsers.files import SUFFIXES, check_bytes, refuse_by_suffix, suffix
from rescore.reading.parsers.text import lines
from rescore.support.errors import InputError

_RECORDINGS = [name for name, kind in SUFFIXES.items() if kind not in ("ts", "arff")]

Fields = dict[str, str]  # What one path says, such as {"label": "walk", "group": "ann"}.


class Listing(NamedTuple):
    """The data files to read, each with what its path says, such as its label and its group."""

    files: dict[Path, Fields]
    label_table: Path | None
    by_pattern: bool = False  # Whether a `pattern` fitted, whose fields override any columns.


def list_file(path: Path, layout: Layout, pattern: str | None) -> Listing:
    """List one file. It may come from a folder, so ``pattern`` is fitted to the end of its path."""
    whole = path.absolute()
    root = whole.parents[min((pattern or "").count("/"), len(whole.parents) - 1)]
    fields = _fit_pattern(pattern, root, [whole], False).get(whole, {})
    return Listing({path: fields}, _stated_table(path, layout))


def list_folder(path: Path, layout: Layout, pattern: str | None) -> Listing:
    """Return a folder's data files, what their paths say, and any file that holds their labels."""
    everything = visible_files(path)
    fitting = _fit_pattern(pattern, path, everything, bool(layout.pattern))
    if layout.pattern and not fitting:
        example = f", such as {everything[0].relative_to(path)}," if everything else ""
        raise InputError(f"{path}: no file{example} fits the `pattern` {pattern}.")
    files = list(filter(_format_of, everything))
    table = _stated_table(path, layout)
    fields = next(iter(fitting.values()), {})
    if not layout.label_table and {"label", layout.label}.isdisjoint(fields):
        table = _find_table(path, files)
    files, fitting = _other_than(table, files), {f: fitting[f] for f in _other_than(table, fitting)}
    if fitting and (count := len(set(files) - set(fitting))):
        report = note if layout.pattern else warn
        report(f"left out {count} file(s) that the `pattern` {pattern} does not fit")
    if not (chosen := fitting or _without_pattern(path, files, table)):
        for file in everything:
            refuse_by_suffix(file)
        raise InputError(f"{path}: the folder holds no recordings ({', '.join(_RECORDINGS)}).")
    check_bytes(path, chosen)
    return Listing(chosen, table, bool(fitting))


def _stated_table(path: Path, layout: Layout) -> Path | None:
    name = layout.label_table
    return label_file(path, name) if name and name != "none" else None


def _other_than(table: Path | None, files: list[Path] | dict[Path, Fields]) -> list[Path]:
    return [file for file in files if not (table and table.exists() and file.samefile(table))]


def _format_of(file: Path) -> str | None:
    is_document = re.match("readme|licen[cs]e", file.name, re.I)
    return SUFFIXES[suffix(file)] if suffix(file) in _RECORDINGS and not is_document else None


def _fit_pattern(
    pattern: str | None, folder: Path, files: list[Path], is_new: bool
) -> dict[Path, Fields]:
    """Return the values of the pattern's fields, such as {label}, for each file that fits it.

    The pattern is matched against the path from ``folder``, in any letter case. One that ``is_new``
    to the model must not leave open which files share a label or a group.
    """
    if not pattern:
        return {}
    longest, shortest = _compiled(pattern, "[^/]+"), _compiled(pattern, "[^/]+?")
    fields, others = {}, {}
    for file in files:
        name = file.relative_to(folder).as_posix()
        if (match := longest.fullmatch(name)) and (other := shortest.fullmatch(name)):
            fields[file], others[file] = match.groupdict(), other.groupdict()
    for key in ("label", "group") if is_new else ():
        pairs = {(fields[file].get(key), others[file].get(key)) for file in fields}
        if len(pairs) > min(len({pair[side] for pair in pairs}) for side in (0, 1)):
            long, short = min(pair for pair in pairs if pair[0] != pair[1])
            raise InputError(
                f"{folder}: the {key} of a file may be {long!r} or {short!r}. Add a field to the "
                "`pattern`, or mark one that holds only digits, as in {take:d}."
            )
    return fields


def _compiled(pattern: str, field: str) -> re.Pattern[str]:
    """Turn a pattern into a regular expression, in which each {name} matches ``field``."""
    pieces, seen = [], set()
    for piece in re.split(r"(\{[^{}/]*\}|\*+)", pattern.replace("\\", "/").removeprefix("./")):
        name, _, kind = piece[1:-1].strip().lower().partition(":")
        own = r"\d+" if kind == "d" else field
        if not re.fullmatch(r"\{.*\}", piece):
            pieces.append("[^/]*" if piece.startswith("*") else re.escape(piece))
        elif not name.isidentifier():
            pieces.append(own)
        else:
            pieces.append(f"(?P={name})" if name in seen else f"(?P<{name}>{own})")
            seen.add(name)
    return re.compile("".join(pieces), re.I)


def _without_pattern(path: Path, files: list[Path], table: Path | None) -> dict[Path, Fields]:
    top = [file for file in files if file.parent == path]
    below = [file for file in files if file.parent != path]
    folders = {file.relative_to(path).parts[0] for file in below}
    chosen: dict[Path, Fields]
    if top and (len(below) <= len(top) or len(folders) < 2):
        [(commonest, _)] = Counter(map(_format_of, top)).most_common(1)
        chosen = {file: {} for file in top if _format_of(file) == commonest}
    elif table:
        chosen = {file: {} for file in below}
    elif any(file.parent.parent != path for file in below):
        advice = "Set the option `pattern`, as {group}/{label}/{take}.csv."
        raise InputError(f"{path}: holds folders in folders. {advice}")
    elif {"train", "test"} <= set(map(str.lower, folders)):
        raise InputError(f"{path}: train and test are no classes. Give each folder by itself.")
    else:
        chosen = {file: {"label": file.parent.name} for file in below}
    if others := [file for file in files if file not in chosen]:
        shown = f"{len(others)} file(s), such as {others[0].relative_to(path)}"
        warn(f"{path}: left out {shown}. The option `pattern` says which files to read.")
    return chosen


def _find_table(path: Path, files: list[Path]) -> Path | None:
    """Return the file of labels, known by a name such as labels.csv or by naming other files."""
    tables = [file for file in files if file.parent == path and _format_of(file) in ("csv", "xlsx")]
    named = [file for file in tables if re.search(r"label|target|class", file.stem, re.I)]
    stems = {stem for stem in map(_stem, files) if not stem.isdigit()}
    found = [file for file in named if not re.search(r"\d", file.stem)]
    found = found or [file for file in tables if stems & _first_words(file) - {_stem(file)}]
    found = found or (named if len(named) == 1 else [])
    found = [file for file in found if _format_of(file) == "csv"] or found
    if len(found) > 1:
        raise InputError(
            f"{path}: {found[0].name} and {found[1].name} both look like a table of labels. "
            "Set the option `label_table`, or `pattern` if the files' names hold the labels."
        )
    return found[0] if found else None


def _first_words(file: Path) -> set[str]:
    with suppress(InputError):  # It is a workbook, or a file that will be refused later.
        text = " ".join(line.text[:500] for line in islice(lines(file), 1, 5))
        return set(re.findall(r"[\w-]+", text.lower()))
    return set()


def _stem(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).stem
