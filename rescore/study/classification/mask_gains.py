"""Compare the test accuracy of a designed (optimised) input mask with that of random masks."""

from rescore.analysis.evidence import Evidence
from rescore.analysis.tables import Tables, chosen, settings_text
from rescore.io.tables import Row


def mask_gains(tables: Tables, designed: str, controls: dict[str, str], tried: int) -> list[Row]:
    """Return how much accuracy an optimised input mask gains over each random-mask control.

    There is one row for each control, with the gain in percentage points and its 95% interval.
    ``tables`` holds the results of the reservoir named ``designed`` and of its controls, and
    ``controls`` maps each control's description to its name. In each trial, each reservoir uses the
    readout that validated best. With one trial, the interval holds for the masks that were drawn,
    and not for those that another seed would give.
    """
    evidence = Evidence(tables)
    picks = dict(list(chosen(evidence.rows, "reservoir").groupby("reservoir")))
    settings = picks[designed].settings.iloc[0]
    rows = []
    for against, name in controls.items():
        gain, low, high = evidence.lead(picks[designed], picks[name]).given_the_draws().interval()
        figures = {
            "accuracy": 100 * picks[designed].accuracy.mean(),
            "control_accuracy": 100 * picks[name].accuracy.mean(),
            "gain": gain,
            "low": low,
            "high": high,
        }
        row = {
            "reservoir": designed,
            "nodes": settings.get("nodes"),
            "alpha": settings.get("alpha"),
            "settings": settings_text(settings),
            "against": against,
            "masks_tried": tried,
            "trials": len(picks[designed]),
        }
        rows.append(row | {column: round(value, 4) for column, value in figures.items()})
    return rows
