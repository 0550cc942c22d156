"""Which features and readouts go with each kind of reservoir.

Users name a readout such as "subspace", and a preset may put a variant of it in its place that
suits the reservoir better. A kind of reservoir that needs nothing special needs no preset.
"""

from dataclasses import dataclass, field

from rescore.features.base import FEATURES
from rescore.readouts.base import READOUTS


@dataclass(frozen=True)
class Preset:
    """What a kind of reservoir is combined with. The defaults give the paper's algorithms."""

    usual_features: str = "norms"  # what "auto" stands for
    usual_readout: str = "subspace"
    # For a readout that users name, the registered readout that is used in its place.
    readout_variants: dict[str, str] = field(default_factory=dict)
    # Values that replace the user's settings of the same names, or set a part's hidden fields.
    fixed: dict[str, object] = field(default_factory=dict)


_SIGNAL_RECIPE = Preset(
    usual_features="pooled",
    usual_readout="ridge",
    readout_variants={"subspace": "whitened_subspace"},
    fixed={"scale": "standard", "spread_floor": 0.01},  # a bank's summaries lie in [0, 1]
)
_IMAGE_RECIPE = Preset(
    usual_features="pooled",
    readout_variants={"subspace": "local_subspace"},
    fixed={"scale": "range", "resamples": False},
)
PRESETS = {
    "bank": _SIGNAL_RECIPE,
    "legendre": _SIGNAL_RECIPE,
    "sweep": _IMAGE_RECIPE,
    "none": Preset(usual_features="states"),
    "recorded": Preset(fixed={"scale": "none", "removes_unit": True}),
}

# The readouts that are tried on recorded states, for what the user named.
READOUTS_FOR_RECORDED = {
    "auto": ["ordinary_ridge", "discriminant", "subspace"],
    "ridge": ["ordinary_ridge"],
}
# The kinds of reservoir that "auto" stands for.
SIGNAL_RESERVOIR, IMAGE_RESERVOIR, PAPER_RESERVOIR = "legendre", "sweep", "esn"
# The variant of "pooled" for a reservoir that pools as it runs, and of "ridge" for whole states.
POOLED_BY_RESERVOIR, RIDGE_ON_STATES = "summaries", "time_ridge"


def feature_names() -> list[str]:
    """Return the features that a user may name, which are all but the variants."""
    return [name for name in FEATURES.entries if name != POOLED_BY_RESERVOIR]


def readout_names() -> list[str]:
    """Return the readouts that a user may name, which are all but the variants."""
    variants = {name for preset in PRESETS.values() for name in preset.readout_variants.values()}
    return [name for name in READOUTS.entries if name not in {*variants, RIDGE_ON_STATES}]
