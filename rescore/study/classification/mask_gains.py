"""Compare the test accuracy of a designed (optimised) input mask with that of random masks."""

from rescore.analysis.evidence import Evidence
from rescore.analysis.tables import Tables, chosen, settings_text
from rescore.io.tables import Row
from rescore.study.cell import CONTROLS, Cell


def mask_gains(tables: Tables, cell: Cell) -> list[Row]:
    """Return a designed mask's gain over each of its controls, in points with a 95% interval.

    ``tables`` holds the results of these three cells, each of which takes the readout that
    validated best. With one trial, the interval holds only for the masks that were drawn.
    """
    assert cell.tuning and cell.tuning["mask"]
    designed, tried = cell.name, cell.tuning["mask"]["budget"]
    evidence = Evidence(tables)
    picks = dict(list(chosen(evidence.rows, "reservoir").groupby("reservoir")))
    settings = picks[designed].settings.iloc[0]
    rows = []
    for against in CONTROLS:
        name = f"{designed} ({against})"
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
