"""The sections of a study's config that describe the paper's experiments."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt, create_model

from rescore.model.config import Section, Swept, declared
from rescore.reservoirs.interface import RESERVOIRS

READOUTS = ("ridge", "subspace")  # Algorithms 1 and 2
RANKED = "subspace"  # the readout that is tried at several ranks
# The paper's baseline is Algorithm 2 with no reservoir.
BASELINE = {"reservoir": "none", "features": "states", "readout": "subspace"}
# Only a study that runs the paper's grids has these.
GRID_FIGURES = ("architectures", "verdicts", "timing")
GRID_TABLES = ("claims", "timing_claims")

_Alpha = Annotated[Any, declared("alpha"), Field(gt=0)]
_Lambda = Annotated[Any, declared("ridge_lambda")]
_Rank = Annotated[Any, declared("rank")]


class Grid(Section):
    """Reservoir sizes and input gains, of which a study runs every combination."""

    nodes: Swept[Annotated[Any, declared("nodes"), Field(le=4096)]]
    alphas: Swept[_Alpha]


def _grid_of(kind: str) -> Any:
    """Return a ``Grid`` that also takes one value for each other setting of this reservoir."""
    fields: dict[str, Any] = {
        name: (Annotated[Any, declared(name, kind)], setting.default)
        for name, setting in RESERVOIRS.entries[kind].settings_class.declared().items()
        if name not in ("nodes", "alpha", "activation")
    }
    return create_model(f"{kind.title()}Grid", __base__=Grid, **fields)


EsnGrid: Any = _grid_of("esn")
TdrGrid: Any = _grid_of("tdr")


class ComparedGrid(Grid):
    """A grid whose reservoirs set their feedback as the paper does, so alpha is at most 1."""

    alphas: Swept[Annotated[_Alpha, Field(le=1)]]


class Ridge(Section):
    """The penalties and time weights of Algorithm 1."""

    lambdas: Swept[_Lambda]
    time_weights: Annotated[Any, declared("time_weights")]


class Subspace(Section):
    """The ranks and norms of Algorithm 2."""

    ranks: Swept[_Rank]
    headline_rank: _Rank
    norms: Swept[Annotated[Any, declared("norm")]]


class RawBaseline(Section):
    splits: PositiveInt


class Bounds(Section):
    pairs: PositiveInt


class Comparison(Section):
    """The comparison with radial basis function (RBF) classifiers on the standard USPS split."""

    variance: PositiveFloat
    penalty: PositiveFloat
    kernel_counts: Literal["ours", "published"]
    validation_fraction: Annotated[float, Field(ge=0.01, le=0.5)]
    esn: ComparedGrid
    tdr: ComparedGrid
    lambdas: Swept[_Lambda]
    ranks: Swept[Annotated[_Rank, Field(le=255)]]  # A digit has 256 pixels.


class PaperConfig(Section):
    """The paper's part of a study's config."""

    esn: EsnGrid | None
    tdr: TdrGrid | None
    ridge: Ridge
    subspace: Subspace
    raw_baseline: RawBaseline
    bounds: Bounds
    comparison: Comparison

    @property
    def grid_entries(self) -> dict[str, dict[str, Any]]:
        """The grids that are not null, each as it would be written under ``reservoirs``."""
        grids = {kind: grid for kind, grid in self if isinstance(grid, Grid)}
        return {
            kind: {"kind": kind} | x.model_dump(exclude_defaults=True) for kind, x in grids.items()
        }

    def values_to_try(self, readout: str, omega_step: int, algorithm_1: bool) -> dict[str, Any]:
        """Return a readout's name with its penalties or ranks.

        Each of the paper's readouts gets only its own section, so that an edit to the other does
        not rerun it. Any further readout gets both, and uses what it can.
        """
        ridge = self.ridge.model_dump() | {"algorithm_1": algorithm_1}
        subspace = self.subspace.model_dump() | {"omega_step": omega_step}
        sections = {"ridge": ridge, "subspace": subspace}
        return {"readout": readout} | sections.get(readout, ridge | subspace)


class PaperOverrides(Section):
    """The keys of the paper's sections that one data set replaces. Null removes a grid."""

    esn: dict[str, Any] | None = Field(default_factory=dict)
    tdr: dict[str, Any] | None = Field(default_factory=dict)
    ridge: dict[str, Any] = Field(default_factory=dict)
    subspace: dict[str, Any] = Field(default_factory=dict)


OVERRIDABLE = {"esn": EsnGrid, "tdr": TdrGrid, "ridge": Ridge, "subspace": Subspace}
