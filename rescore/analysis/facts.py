"""What the write-up knows of a study besides its tables, and the names that the tables reserve."""

from dataclasses import dataclass, field

# In the column `reservoir`, for what the reservoirs are set against.
RAW, IMPROVED = "raw input", "improved recipe"
READOUT = ("classifier", "ridge_lambda", "rank", "norm", "features")
# Any other column of a cell's row is one of its settings.
RESERVED = {
    *("reservoir", "trial", "cell", "settings", "method", *READOUT),
    *("accuracy", "balanced_accuracy", "validation", "seconds", "hits", "counts", "names"),
    *("separation", "replicates", "capacity", "by_delay"),
    *("bound", "pairs", "violations", "median_ratio", "max_ratio", "capped_share"),
    *("label", "example", "highest"),
}
CLAIM_COLUMNS = ("claim", "paper", "measured", "verdict", "effect", "low", "high", "unit")


@dataclass(frozen=True)
class Facts:
    name: str  # of the data set
    about: str  # its sizes and its split, as plain text
    rank: int  # the headline R
    is_paper_set: bool = False
    kinds: dict[str, str] = field(default_factory=dict)  # of each reservoir, for the theorems
