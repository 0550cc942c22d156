"""The summaries, in Markdown. Every number in them comes from the jobs' tables."""

import pandas as pd

from rescore.analysis.comparison import SYSTEM_NAMES
from rescore.analysis.series import CELL, RESERVOIR_NAMES, Tables, cell_name, headline, per_cell

_FIGURE_TITLES = {
    "architectures": "The two reservoirs (the paper's Figure 1)",
    "samples": "Training signals of each class (Figure 2)",
    "separation": "The largest separation ratio over time (Figure 3)",
    "accuracy": "Accuracy, and the time to classify the test set (Figure 4)",
    "bounds": "Distance between two signals' states, over its bound (Figure 5)",
    "confusion": "Confusion matrices",
    "ranks": "Accuracy against R",
    "improved": "The improved recipe beside the paper's method",
}


def study_summary(tables: Tables, name: str, about: str, rank: int, figures: list[str]) -> str:
    def figure(key: str) -> str:
        return f"![{_FIGURE_TITLES[key]}](figures/{key}.png)" if key in figures else ""

    return _page(
        f"# The study on `{name}`",
        about,
        figure("architectures"),
        figure("samples"),
        "## Claims",
        "The column `paper` restates the published claim; `measured` and `verdict` are computed.",
        _table(tables["claims"]),
        "Times are the CPU seconds of these kernels on this machine, so the next verdicts test how "
        "the algorithms behave here, and not the paper's MATLAB code.",
        _table(tables["timing_claims"]),
        "## Accuracy",
        f"Test accuracy in percent over the grid, at R = {rank}. A cell is its mean over trials.",
        _table(_accuracy_ranges(tables["accuracy"], rank)),
        _raw_baseline(tables["raw_baseline"], rank) if "raw_baseline" in tables else "",
        *map(figure, ["accuracy", "ranks", "confusion"]),
        "## Separation",
        figure("separation"),
        *(_bounds(tables["bounds"]) if "bounds" in tables else []),
        figure("bounds"),
        *(_improved(tables["improved"]) if "improved" in tables else []),
        figure("improved"),
    )


def comparison_summary(tables: Tables) -> str:
    errors = tables["errors"]
    table = pd.DataFrame(
        {
            "system": errors.system.map(SYSTEM_NAMES),
            "training": errors.train_error,
            "test": errors.test_error,
            "95% interval": [f"{r.test_low:.2f} to {r.test_high:.2f}" for r in errors.itertuples()],
            "published training": errors.published_train_error,
            "published test": errors.published_test_error,
            "settings": errors.settings,
        }
    )
    gaps = (errors.test_error - errors.published_test_error).dropna()
    differences = ", ".join(f"{table.system[index]} {gap:+.2f}" for index, gap in gaps.items())
    return _page(
        "# Beside the RBF systems",
        "Error in percent on the standard USPS split. The paper's algorithms use the settings that "
        "did best on a validation part of the training set. The intervals are Wilson's: with this "
        "few test images, a difference under a point is doubtful.",
        _table(table),
        f"Our test error less the published one, in points: {differences}.",
        "![Test error with 95% intervals](figures/comparison.png)",
        "Support vectors of each digit's recogniser (the excerpt's Table 3.4):",
        tables["support_vectors"].set_index("digit").T.rename_axis("digit").to_markdown(),
        "Distinct support vectors from each digit's class (Table 3.3):",
        tables["distinct_support_vectors"].set_index("digit").T.rename_axis("digit").to_markdown(),
    )


def _accuracy_ranges(accuracy: pd.DataFrame, rank: int) -> pd.DataFrame:
    cells = 100 * per_cell(headline(accuracy, rank), "accuracy")
    return pd.DataFrame(
        {
            "reservoir": RESERVOIR_NAMES[reservoir],
            "method": method,
            "lowest": values.min(),
            "mean": values.mean(),
            "highest": values.max(),
            "highest at": cell_name(*values.idxmax()),
        }
        for reservoir, own in cells.groupby("reservoir")
        for method, values in own.items()
    )


def _raw_baseline(raw: pd.DataFrame, rank: int) -> str:
    by_norm = raw[raw["rank"] == rank].groupby("norm").accuracy
    means = " and ".join(f"{mean:.2%} on {norm} values" for norm, mean in by_norm.mean().items())
    return f"Without a reservoir, Algorithm 2 scores {means} (splits: {raw.trial.nunique()})."


def _bounds(bounds: pd.DataFrame) -> list[str]:
    totals = bounds.groupby(["reservoir", "bound"], sort=False, as_index=False).agg(
        pairs=("pairs", "sum"),
        violations=("violations", "sum"),
        median_ratio=("median_ratio", "median"),
        max_ratio=("max_ratio", "max"),
    )
    broken = bounds.groupby(CELL).violations.sum() > 0
    capped = bounds[bounds.bound == "tight"].groupby(CELL).capped_share.mean() > 0.5
    return [
        "## Bounds",
        "A ratio is the distance between two states over its bound. Medians are of cells' medians.",
        _table(totals.assign(reservoir=totals.reservoir.map(RESERVOIR_NAMES)), ".3g"),
        f"Cells that break Theorem 1 as printed: {_cells(broken)}.",
        f"Cells where the tight bound is only its cap, 2√N, at most steps: {_cells(capped)}.",
    ]


def _cells(is_listed: pd.Series) -> str:
    sizes = is_listed[is_listed].reset_index().groupby(["reservoir", "nodes"]).alpha
    names = [f"{cell_name(*size)}, α = {', '.join(map(str, alphas))}" for size, alphas in sizes]
    return "; ".join(names) or "none"


def _improved(improved: pd.DataFrame) -> list[str]:
    recipe = improved.recipe.iloc[0]
    weights = "trains no output weights" if recipe == "image" else "trains output weights"
    result = f"The {recipe} recipe, which {weights}, scores {improved.accuracy.mean():.2%}."
    return ["## Past the paper", result]


def _table(frame: pd.DataFrame, digits: str = ".2f") -> str:
    return frame.astype(object).where(frame.notna(), None).to_markdown(index=False, floatfmt=digits)


def _page(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
