"""What the paths of files say, by a pattern such as {label}_{group}_{take}.wav."""

import re
from pathlib import Path

from rescore.data.readers.contents import Doubt


def fields_of(
    pattern: str, folder: Path, files: list[Path], notes: list[str]
) -> dict[Path, dict[str, str]]:
    """The fields of each file whose path from the folder fits, in any letter case."""
    longest, shortest = _compiled(pattern, "[^/]+"), _compiled(pattern, "[^/]+?")
    fields, doubts = {}, []
    for file in files:
        name = file.relative_to(folder).as_posix()
        if (match := longest.fullmatch(name)) and (other := shortest.fullmatch(name)):
            fields[file] = match.groupdict()
            doubts += [
                f"in {name}, the {key} is taken to be {match[key]!r} and not {other[key]!r}. "
                "If that is wrong, add a field to the `pattern`."
                for key in ("label", "group")
                if key in fields[file] and match[key] != other[key]
            ]
    notes += map(Doubt, doubts[:1])
    return fields


def _compiled(pattern: str, field: str) -> re.Pattern[str]:
    pieces, seen = [], set()
    for piece in re.split(r"(\{[^{}/]*\}|\*+)", pattern.replace("\\", "/").removeprefix("./")):
        name = piece[1:-1].strip().lower()
        if not re.fullmatch(r"\{.*\}", piece):
            pieces.append("[^/]*" if piece.startswith("*") else re.escape(piece))
        elif not name.isidentifier():
            pieces.append(field)
        else:
            pieces.append(f"(?P={name})" if name in seen else f"(?P<{name}>{field})")
            seen.add(name)
    return re.compile("".join(pieces), re.I)
