"""Information processing capacity (Dambre, Verstraeten, Schrauwen and Massar 2012).

A *product* multiplies orthogonal polynomials of past inputs. Its capacity is the share of its
variance that a linear readout of the states explains. docs/capacities.md gives the method.
"""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.reservoirs.base import Reservoir
from rescore.support.errors import InputError
from rescore.support.memory import require_memory

USUAL_STEPS, USUAL_WASHOUT = 50_000, 200
STEPS_PER_NODE = 20  # With fewer steps, chance hides a capacity.

# A product is written as the delays of its factors: (0, 2, 2) is P1(u(t)) P2(u(t - 2)).
Product = tuple[int, ...]

_BLOCKS = 10
_FEWEST_STEPS, _MOST_STEPS = 200, 200_000
_FEWEST_DELAYS = 100
_MOST_PRODUCTS = 3000  # of one degree, which limits how far apart their factors lie
_VALUES_AT_ONCE = 4_000_000
_NORMAL_QUANTILE = 3.719  # a normal variable exceeds it with probability 1e-4


@dataclass(frozen=True)
class Response:
    """An input and the states that it caused, in the form from which capacities are measured."""

    inputs: np.ndarray  # (time,), centred, and 0 in a gap
    basis: np.ndarray  # (time, rank) orthonormal columns that span the centred states
    is_used: np.ndarray  # (time,), False in the washout and in gaps, where the basis is 0
    singular_values: np.ndarray  # of the standardised states, with any that the basis leaves out
    correlation: tuple[int, float] | None  # a lag at which the input resembles itself, and how much

    @classmethod
    def of(cls, inputs: np.ndarray, states: np.ndarray, washout: int) -> Self:
        """Prepare a (time,) input and its (time, nodes) states, either of which may have gaps.

        If the steps are too few for so many nodes, only the strongest directions are kept.
        """
        inputs = np.nan_to_num(inputs - np.nanmean(inputs))[:_MOST_STEPS]
        if not np.ptp(inputs):
            raise InputError("The input is constant. A capacity needs an input of random values.")
        correlation = _first_correlation(inputs)
        if correlation and correlation[0] > washout + _FEWEST_STEPS:
            # A random sequence was played again, which adds nothing new.
            inputs, correlation = inputs[: washout + correlation[0]], None
        states = states[: len(inputs)]
        is_used = ~np.isnan(states).any(axis=1) & (np.arange(len(inputs)) >= washout)
        if is_used.sum() < STEPS_PER_NODE:
            raise InputError(f"The recording is too short for a washout of {washout} steps.")
        varying = states[is_used]
        varying = varying[:, (varying != varying[:1]).any(axis=0)]
        varying -= varying.mean(axis=0)
        left, singular, _ = np.linalg.svd(varying / varying.std(axis=0), full_matrices=False)
        singular = singular[singular > 1e-11 * singular.max(initial=0)]
        basis = np.zeros((len(inputs), min(len(singular), len(left) // STEPS_PER_NODE)))
        basis[is_used] = left[:, : basis.shape[1]]
        # States that are still settling give their first steps a high leverage.
        is_settling = np.square(basis[: 2 * washout]).sum() > 3 * washout * len(singular) / len(
            left
        )
        if is_settling and 4 * washout < len(inputs) - STEPS_PER_NODE * len(singular):
            return cls.of(inputs, states, 2 * washout)
        return cls(inputs, basis, is_used, singular, correlation)

    @property
    def rank(self) -> int:
        """The number of directions of the states on which capacities are measured."""
        return self.basis.shape[1]

    @property
    def effective_rank(self) -> float:
        """The exponential of the entropy of the singular values (Roy and Vetterli 2007)."""
        shares = self.singular_values / self.singular_values.sum()
        return math.exp(-shares @ np.log(shares)) if len(shares) else 0.0

    def latency(self) -> int:
        """Return by how many steps the states' first response follows or precedes the input."""
        if self.correlation:
            return self._best_known_delay()
        delays = np.arange(-(len(self.inputs) // 2), len(self.inputs) // 2)
        shares, chances = self._of_single_inputs(self._polynomials(2), delays)
        limits = np.maximum(_threshold(self.rank) * chances, 0.02 * shares.max())
        # The present input is expected to be there, so it needs less evidence.
        limits[:, delays == 0] = _threshold(self.rank) * chances[:, delays == 0] / 2
        # A folded trace's last node may catch a glimpse of the next input, which is no shift.
        states = self.basis * self.singular_values[: self.rank]
        traces = [np.square(np.roll(self.inputs, delay) @ states).sum() for delay in (-1, 0)]
        limits[:, delays == -1] += traces[0] < 0.1 * traces[1]
        known = delays[(shares > limits).any(axis=0)]
        if len(known) and abs(known[0]) < len(self.inputs) / 20:
            self._require_steady(delays[shares[0].argmax()])
        return int(known[0]) if len(known) else 0

    def _require_steady(self, delay: int) -> None:
        """Refuse states whose readout of one past input gives another later in the recording."""
        first, *later = np.array_split(np.flatnonzero(self.is_used), _BLOCKS)
        wanted = np.roll(self.inputs, delay)[first]
        recalled = self.basis @ np.linalg.lstsq(self.basis[first], wanted)[0]
        for steps in later:
            own = np.zeros(len(recalled))
            own[steps] = recalled[steps] - recalled[steps].mean()
            matches = np.square(_lagged_sums(own, self.inputs))
            if matches.max() > max(4 * matches[delay], 50 * (own @ own) * self.inputs.var()):
                raise InputError(
                    "The states slip against the input during the recording. Look for rows that "
                    "were lost or repeated, or for a clock that runs at another rate."
                )

    def capacities(self, degree: int) -> np.ndarray:
        """Return the capacities as (blocks, degrees from 1, delays of the oldest input from 0).

        The estimate is the mean over the blocks of time, and their scatter gives its interval.
        """
        if self.correlation:
            raise InputError(
                "The input has a correlation of {1:.2f} with itself at lag {0}. A capacity needs a "
                "new random value in each row, and no short pattern that repeats.".format(
                    *self.correlation
                )
            )
        if self.is_used.sum() < _FEWEST_STEPS:
            raise InputError(f"A capacity needs at least {_FEWEST_STEPS} steps after the washout.")
        if not 0 <= (latency := self.latency()) <= self.is_used.argmax() + len(self.inputs) / 50:
            raise InputError(
                f"The states respond {abs(latency)} steps {'after' if latency > 0 else 'before'} "
                "the input, so the two are misaligned. Row t must be the response to input t."
            )
        polynomials = self._polynomials(degree)
        held = self._held_inputs(polynomials)
        mixed = _mixed_products(degree, len(polynomials), newest=max(latency - 5, 0))
        found = self._measured(_distinct(held + mixed, polynomials), polynomials, set(held))
        delays = max([_FEWEST_DELAYS, *(max(product) + 1 for product in found)])
        measured = np.zeros((_BLOCKS, degree, delays))
        for product, blocks in found.items():
            measured[:, len(product) - 1, max(product)] += blocks
        # In a finite sample the products are not quite orthogonal, which can add a little.
        total, bound = measured.sum() / _BLOCKS, self.rank * (1 - 1e-12)
        if total > 1.25 * bound:
            raise InputError(
                "Products of past inputs depend on each other, so they give no capacity. Play "
                "independent values from a bounded range."
            )
        return measured * bound / total if total > bound else measured

    def _best_known_delay(self) -> int:
        """Return the delay whose input the states give best, if it stands out, or else 0."""
        reach = min(_FEWEST_DELAYS, len(self.inputs) // 10)
        steps = reach + np.flatnonzero(self.is_used[reach:-reach])
        delays = np.arange(-reach, reach)
        inputs = self.inputs[steps[:, None] - delays]
        states = np.column_stack([np.ones(len(steps)), self.basis[steps]])
        errors = (inputs - states @ np.linalg.lstsq(states, inputs)[0]).var(axis=0)
        errors += 1e-4 * self.inputs.var()  # Smaller errors differ by chance.
        # No device knows the future better than the past, but a slow one may blur the present.
        is_early = errors[delays >= 0].min() > 2 * errors.min()
        is_late = errors[delays <= 0].min() > 20 * errors.min()
        return int(delays[errors.argmin()]) if is_early or is_late else 0

    def _polynomials(self, degree: int) -> np.ndarray:
        """Return the (powers from 1, time) values of polynomials that are orthogonal on the input.

        For a uniform input they are Legendre's, and for a Gaussian one Hermite's. An input that
        takes only k values has k - 1 of them.
        """
        highest = min(degree, len(np.unique(self.inputs)) - 1)
        scaled = 2 * (self.inputs - self.inputs.min()) / np.ptp(self.inputs) - 1
        columns = np.linalg.qr(np.polynomial.legendre.legvander(scaled, highest))[0]
        return np.ascontiguousarray(columns.T[1:]) * math.sqrt(len(scaled))

    def _of_single_inputs(
        self, polynomials: np.ndarray, delays: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the (powers, delays) R² of each polynomial of one input, and that by chance."""
        spreads = _lagged_sums(self.is_used, polynomials**2)[:, delays]
        explained = np.zeros(spreads.shape)
        for column in self.basis.T:
            explained += _lagged_sums(column, polynomials)[:, delays] ** 2
        by_chance = _lagged_sums(np.square(self.basis).sum(axis=1), polynomials**2)[:, delays]
        return explained / spreads, by_chance / spreads

    def _held_inputs(self, polynomials: np.ndarray) -> list[Product]:
        """Return the polynomials of one past input that the states hold, however far back.

        A slow node holds a little of very many inputs. So delays that do not pass chance alone
        are pooled, each pool reaching twice as far back as the one before.
        """
        delays = np.arange(len(self.inputs) // 4)
        shares, chances = self._of_single_inputs(polynomials, delays)
        is_held = shares > _threshold(self.rank) * chances
        octaves = np.frexp(delays)[1]
        for power, octave in itertools.product(range(len(polynomials)), range(1, octaves[-1] + 1)):
            pool = (octaves == octave) & ~is_held[power]
            # Neighbouring delays err alike, so they count as fewer independent ones.
            limit = _threshold(self.rank * math.sqrt(pool.sum())) * chances[power, pool].sum()
            is_held[power, pool] = shares[power, pool].sum() > limit
        return [(delay,) * (power + 1) for power, delay in np.argwhere(is_held).tolist()]

    def _measured(
        self, products: list[Product], polynomials: np.ndarray, certain: set[Product]
    ) -> dict[Product, np.ndarray]:
        """Return each product's capacity by block, if it passes chance or is among the certain.

        Chance explains more of a product that is large at the steps of high leverage, which a
        readout can fit most freely.
        """
        steps = np.flatnonzero(self.is_used)
        edges = np.linspace(0, len(steps), _BLOCKS + 1, dtype=int)
        blocks = [slice(*pair) for pair in itertools.pairwise(edges)]
        basis = self.basis[steps]
        grams = np.array([basis[block].T @ basis[block] for block in blocks])
        leverages = np.square(basis).sum(axis=1)
        found = {}
        at_once = _VALUES_AT_ONCE // len(steps)
        for first in range(0, len(products), at_once):
            batch = products[first : first + at_once]
            values = _values(batch, polynomials, steps)
            values -= values.mean(axis=1, keepdims=True)
            values /= np.sqrt(np.einsum("ps,ps->p", values, values))[:, None]
            squares = np.square(values)
            parts = np.array([values[:, block] @ basis[block] for block in blocks])
            weights, chances = parts.sum(axis=0), squares @ leverages
            shares = np.square(weights).sum(axis=1)
            is_certain = np.array([product in certain for product in batch])
            for row in np.flatnonzero(is_certain | (shares > _threshold(self.rank) * chances)):
                # This is how much each block's steps pull the R² up or down (the delta method).
                pulls = (2 * parts[:, row] - grams @ weights[row]) @ weights[row]
                pulls -= shares[row] * np.add.reduceat(squares[row], edges[:-1])
                excess = shares[row] + _BLOCKS * pulls - chances[row]
                found[batch[row]] = excess / (1 - chances[row])
        return found


def driven_with_noise(
    reservoir: Reservoir, like: np.ndarray | None, seed: int | list[int], steps: int = USUAL_STEPS
) -> tuple[np.ndarray, np.ndarray]:
    """Drive one channel of a reservoir with uniform noise, and return that input and the states.

    It is the first that varies in the (time, channels) inputs ``like``, over the same range, and
    the others rest at their mean. Without ``like`` the range is [-1, 1], and they rest at zero.
    """
    require_memory("States and their factors", (4 * steps, reservoir.nodes), "Take fewer steps.")
    like = np.outer([-1, 1], np.ones(reservoir.channels)) if like is None else like
    inputs = np.tile(like.mean(axis=0), (steps, 1))
    first = np.argmax(np.ptp(like, axis=0) > 0)
    low, high = like[:, first].min(), like[:, first].max()
    inputs[:, first] = np.random.default_rng(seed).uniform(low, high, steps)
    return inputs[:, first], reservoir.run(inputs)[0]


def _lagged_sums(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Return the sums over t of ``later[t] * earlier[..., t - lag]``, indexed by any lag."""
    size = 2 ** math.ceil(math.log2(1.5 * len(later)))  # enough for lags up to half the length
    return np.fft.irfft(np.fft.rfft(later, size) * np.fft.rfft(earlier, size).conj())


def _first_correlation(inputs: np.ndarray) -> tuple[int, float] | None:
    steps, lags = len(inputs), np.arange(1, len(inputs) // 2)
    correlations = _lagged_sums(inputs, inputs)[lags] / (steps - lags) / inputs.var()
    limits = np.where(lags > _FEWEST_DELAYS, 0.9, max(6 / math.sqrt(steps), 0.05))
    found = np.flatnonzero(np.abs(correlations) > limits)
    return (int(lags[found[0]]), float(correlations[found[0]])) if len(found) else None


def _threshold(freedom: float) -> float:
    """Return the factor by which an R² must exceed its chance level to count as capacity.

    This is twice the multiple that chance exceeds with probability 1e-4. An R² by chance follows a
    scaled chi-squared distribution, whose quantile is taken from Wilson and Hilferty's formula.
    """
    variance = 2 / (9 * max(freedom, 1))
    return 2 * (1 - variance + _NORMAL_QUANTILE * math.sqrt(variance)) ** 3


def _mixed_products(degree: int, highest_power: int, newest: int) -> list[Product]:
    """Return the products of two or more different inputs, none newer than the delay ``newest``."""
    products: list[Product] = []
    for factors in range(2, degree + 1):
        reach = _FEWEST_DELAYS
        while math.comb(reach + factors - 1, factors) > _MOST_PRODUCTS:
            reach -= 1
        every = itertools.combinations_with_replacement(range(newest, newest + reach), factors)
        limit = min(highest_power, factors - 1)
        products += [product for product in every if max(Counter(product).values()) <= limit]
    return products


def _distinct(products: list[Product], polynomials: np.ndarray) -> list[Product]:
    """Leave out each product whose signs are constant, or those of an earlier product.

    In a pseudo-random bit sequence, the product of two bits is another bit.
    """
    steps = np.arange(polynomials.shape[1] // 2, polynomials.shape[1])[-500:]
    first: dict[bytes, Product] = {}
    for product, values in zip(products, _values(products, polynomials, steps), strict=True):
        if not (signs := values * values[-1] > 0).all():
            first.setdefault(signs.tobytes(), product)
    return list(first.values())


def _values(products: list[Product], polynomials: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Return the (products, steps) values. A factor is 0 where it lies before the first input."""
    first, end, reach = steps[0], steps[-1] + 1, max(map(max, products), default=0)
    padded = np.pad(polynomials, [(0, 0), (reach, 0)])
    values = np.ones((len(products), end - first))
    for row, product in zip(values, products, strict=True):
        for delay, power in Counter(product).items():
            row *= padded[power - 1, reach + first - delay : reach + end - delay]
    return values[:, steps - first] if len(steps) < end - first else values
