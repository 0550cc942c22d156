"""Compare reservoirs with each other and with baselines, and the values of their settings."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW
from rescore.analysis.tables import choice_name, chosen, columns, value_name
from rescore.io.tables import Row
from rescore.statistics.intervals import Estimate, Interval, smallest
from rescore.statistics.sample_size import needed

BETTER, WORSE, UNDECIDED = "better", "worse", "undecided"


def verdict(lead: Interval) -> str:
    """Return "better" or "worse" if the interval of a lead excludes zero, and else "undecided"."""
    if lead.low > 0:
        return BETTER
    return WORSE if lead.high < 0 else UNDECIDED


@dataclass(frozen=True)
class Standings:
    """The reservoirs and baselines that were tested on the same signals or steps."""

    reservoirs: list[str]
    baselines: list[str]
    lead: Callable[[str, str], Estimate]  # positive if the first of two contenders is the better

    def between(self, first: str, second: str) -> Interval:
        """Return one reservoir's lead over another. The intervals of all pairs hold at once."""
        return self.lead(first, second).interval(math.comb(len(self.reservoirs), 2))

    def over_baselines(self, name: str, among: int = 1) -> Interval:
        """Return the lead over the best baseline, of a contender picked ``among`` several."""
        leads = [self.lead(name, baseline) for baseline in self.baselines]
        return smallest([lambda count, own=own: own.interval(count * among) for own in leads])


def accuracy_standings(evidence: Evidence, is_split_fixed: bool) -> dict[str, list[Row]]:
    """Compare the contenders on a data set, each at the settings and readout that validation chose.

    ``standings`` gives each one's accuracy, its ``lead`` over the raw input and its ``gap`` to the
    best reservoir. ``leads_of_the_best`` sets the best beside each rival, the raw input last, with
    the size of study that would be ``needed`` to settle it. ``leads`` has every ordered pair with
    the parts of its variance, so that several data sets can be combined.
    """
    by_name = chosen(evidence.rows, "reservoir").groupby("reservoir", sort=False)
    picks = dict(sorted(by_name, key=lambda pick: -pick[1].accuracy.mean()))
    leads = {(a, b): evidence.lead(picks[a], picks[b]) for a, b in itertools.permutations(picks, 2)}
    reservoirs = [name for name in picks if name in set(evidence.cells.reservoir)]
    standings = Standings(reservoirs, [RAW] if RAW in picks else [], lambda *pair: leads[pair])
    best, *others = reservoirs

    tables: dict[str, list[Row]] = {"standings": [], "leads_of_the_best": [], "leads": []}
    for name, own in picks.items():
        row = {"reservoir": name} | columns(evidence.accuracy(own), "accuracy")
        row |= dict.fromkeys(["lead", "lead_low", "lead_high", "gap", "gap_low", "gap_high"])
        if standings.baselines and name != RAW:
            row |= columns(standings.over_baselines(name, len(reservoirs)), "lead", "lead_")
        if name in others:
            row |= columns(standings.between(name, best), "gap", "gap_")
        tables["standings"].append(row | {"chosen": _usual_choice(own)})
    for rival in others + standings.baselines:
        lead = leads[best, rival]
        among = len(reservoirs) if rival == RAW else math.comb(len(reservoirs), 2)
        interval = lead.interval(among)
        size = needed(lead, evidence.experiment, is_split_fixed, among)
        row = {"rival": rival, **columns(interval), "verdict": verdict(interval)}
        row |= {"is_draw_measured": lead.is_draw_measured, "needed": size and size._asdict()}
        tables["leads_of_the_best"].append(row)
    for (first, second), lead in leads.items():
        luck = {"noises": lead.noises, "draws": lead.draws}
        tables["leads"].append({"first": first, "second": second} | columns(lead.interval()) | luck)
    return tables | {"scope": [_scope(evidence, reservoirs)]}


def _usual_choice(picks: pd.DataFrame) -> str:
    """Name the settings and readout that validation chose most, with a count if trials differ."""
    names = [choice_name(row) for _, row in picks.sort_values("trial").iterrows()]
    usual = max(names, key=names.count)
    times = names.count(usual)
    return usual if times == len(names) else f"{usual} (in {times} of {len(names)} trials)"


def _scope(evidence: Evidence, reservoirs: list[str]) -> Row:
    """Return what the study measured, for the summary's account of its methods."""
    validated = evidence.rows.dropna(subset="validation")
    readouts = validated.groupby("reservoir").method.agg(set)
    of_reservoirs = set().union(*(readouts.get(name, ()) for name in reservoirs))
    return {
        "trials": len(evidence.experiment.sizes),
        "units": evidence.experiment.units_in_all,
        "tested_units": len(evidence.experiment.counts),
        "draw_sources": {name: evidence.draw_source(name) for name in reservoirs},
        "readouts": sorted(set(evidence.cells.method)),
        "readouts_without_raw": sorted(of_reservoirs - readouts.get(RAW, set())),
        "unvalidated_readouts": sorted(set(evidence.cells.method) - of_reservoirs),
    }


def setting_effects(evidence: Evidence, reservoirs: list[str]) -> Iterator[Row]:
    """Yield, for each varied setting of each reservoir, its best value's accuracy less its worst's.

    The choice of a readout counts as one more setting, under the name "readout".
    """
    validated = evidence.cells.dropna(subset="validation")
    for reservoir, rows in validated.groupby("reservoir", sort=False):
        if reservoir not in reservoirs:
            continue
        cells = chosen(rows, "cell")
        opening = {"reservoir": reservoir}
        for setting in dict.fromkeys(name for settings in cells.settings for name in settings):
            values = cells.settings.map(lambda own, name=setting: value_name(own.get(name)))
            if values.nunique() > 1:
                yield opening | {"setting": setting} | _effect_of_setting(evidence, cells, values)
        if rows.method.nunique() > 1:
            yield opening | {"setting": "readout"} | _effect_of_readout(evidence, rows)


def _effect_of_setting(evidence: Evidence, cells: pd.DataFrame, values: pd.Series) -> Row:
    """Compare accuracy at a setting's best and worst value, averaged over the other settings."""
    accuracy = cells.accuracy.groupby(values, sort=False).mean()
    best, *_, worst = accuracy.sort_values(ascending=False, kind="stable").index
    # The test signals picked this pair, so its interval must be one that holds for every pair.
    pairs = math.comb(len(accuracy), 2)
    lead = evidence.lead(cells[values == best], cells[values == worst]).interval(pairs)
    return {"best": best, "worst": worst, **columns(lead), "verdict": verdict(lead)}


def _effect_of_readout(evidence: Evidence, rows: pd.DataFrame) -> Row:
    """Compare the readouts that validation ranked first and last, each at its own best settings.

    There can be ten readouts, and a correction for all their pairs would hide even a large effect.
    So validation picks the pair in each trial, and the names returned are its most frequent picks.
    """
    ranked = chosen(rows, "method").sort_values("validation", ascending=False, kind="stable")
    best, worst = ranked.drop_duplicates("trial"), ranked.drop_duplicates("trial", keep="last")
    lead = evidence.lead(best, worst).interval()
    names = {"best": best.method.mode()[0], "worst": worst.method.mode()[0]}
    return names | columns(lead) | {"verdict": verdict(lead)}
