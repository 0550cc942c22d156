"""Compare the reservoirs and baselines, each at the settings and readout that validation chose."""

import itertools
import math

import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW
from rescore.analysis.tables import choice_name, chosen
from rescore.analysis.verdicts import columns, place
from rescore.io.tables import Row
from rescore.statistics.intervals import Estimate
from rescore.statistics.sample_size import needed


class Standings:
    """The reservoirs and baselines of one data set, in order of test accuracy.

    The summary reports on whichever reservoir tested best. To allow for that choice, the intervals
    of the differences in accuracy have Bonferroni's correction: all those against the raw input
    hold at once, and so do all those between two reservoirs.

    Attributes
    ----------
    picks : dict of DataFrame
        For each reservoir and baseline, the result of the model that validation chose in each
        trial.
    reservoirs : list of str
        The names in ``picks`` without the baselines. The first is the best.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        picks = chosen(evidence.rows, "reservoir").groupby("reservoir", sort=False)
        self.picks = dict(sorted(picks, key=lambda pick: -pick[1].accuracy.mean()))
        names = set(evidence.cells.reservoir)
        self.reservoirs = [name for name in self.picks if name in names]

    def rows(self) -> list[Row]:
        """Return the rows of standings.csv: the test accuracy of each reservoir and baseline.

        ``lead`` is the accuracy minus the raw input's, and ``gap`` the accuracy minus that of the
        best reservoir.
        """
        best, *others = self.reservoirs
        rows = []
        for name, picks in self.picks.items():
            row = {"reservoir": name} | columns(self.evidence.accuracy(picks), "accuracy")
            row |= dict.fromkeys(["lead", "lead_low", "lead_high", "gap", "gap_low", "gap_high"])
            if RAW in self.picks and name != RAW:
                row |= columns(self._lead(name, RAW).interval(self._among(RAW)), "lead", "lead_")
            if name in others:
                row |= columns(self._lead(name, best).interval(self._among(best)), "gap", "gap_")
            rows.append(row | {"chosen": _usual_choice(picks)})
        return rows

    def leads_of_the_best(self, is_split_fixed: bool) -> list[Row]:
        """Return how much more accurate the best reservoir is than each other and the raw input.

        The raw input's row is last. Under ``needed``, each row has the size of a study that would
        probably make that difference significant, or None if no reasonable size would.
        """
        best, *rivals = self.reservoirs
        if RAW in self.picks:
            rivals.append(RAW)
        rows = []
        for rival in rivals:
            lead, among = self._lead(best, rival), self._among(rival)
            interval = lead.interval(among)
            size = needed(lead, self.evidence.experiment, is_split_fixed, among)
            rows.append(
                {
                    "rival": rival,
                    **columns(interval),
                    "verdict": place(interval),
                    "is_draw_measured": lead.is_draw_measured,
                    "needed": size._asdict() if size else None,
                }
            )
        return rows

    def pairs(self) -> list[Row]:
        """Return the difference in accuracy for each ordered pair of reservoirs and baselines.

        Each row keeps the parts of its variance, so that several data sets can be combined.
        """
        rows = []
        for first, second in itertools.permutations(self.picks, 2):
            lead = self._lead(first, second)
            luck = {"noises": lead.noises, "draws": lead.draws}
            rows.append({"first": first, "second": second} | columns(lead.interval()) | luck)
        return rows

    def _lead(self, first: str, second: str) -> Estimate:
        """Return the accuracy of one named reservoir or baseline minus another's, in points."""
        return self.evidence.lead(self.picks[first], self.picks[second])

    def _among(self, rival: str) -> int:
        """Return the number of comparisons for Bonferroni's correction, when testing ``rival``."""
        return len(self.reservoirs) if rival == RAW else math.comb(len(self.reservoirs), 2)


def _usual_choice(picks: pd.DataFrame) -> str:
    """Name the settings and readout that validation chose most, with a count if trials differ."""
    names = [choice_name(row) for _, row in picks.sort_values("trial").iterrows()]
    usual = max(names, key=names.count)
    times = names.count(usual)
    return usual if times == len(names) else f"{usual} (in {times} of {len(names)} trials)"
