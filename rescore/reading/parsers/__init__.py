"""Turn the bytes of a file into rows or arrays. There is one module for each format."""

from importlib import import_module
from pathlib import Path

from rescore.reading.layout import Layout
from rescore.reading.parsed import ParsedFile, Remarks

# A parser is imported when it is needed, because some of their libraries take seconds to load.
_PARSERS = {
    "csv": "rescore.reading.parsers.delimited",
    "xlsx": "rescore.reading.parsers.workbook",
    "arff": "rescore.reading.parsers.arff",
    "ts": "rescore.reading.parsers.ts",
    "libsvm": "rescore.reading.parsers.libsvm",
    "mat": "rescore.reading.parsers.mat",
    "npz": "rescore.reading.parsers.npz",
    "npy": "rescore.reading.parsers.npz",
    "wav": "rescore.reading.parsers.wav",
}


def parse(path: Path, layout: Layout, remarks: Remarks) -> ParsedFile:
    """Parse a file in the format that ``layout`` names."""
    return import_module(_PARSERS[layout.format or "csv"]).parse(path, layout, remarks)
