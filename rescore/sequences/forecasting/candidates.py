"""The models among which the default regressor chooses. They expect standardised values."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rescore.data.preparation import without_gaps
from rescore.reservoirs.esn import EchoStateNetwork
from rescore.sequences.forecasting.feedback import Feedback
from rescore.sequences.forecasting.lagged import Lagged
from rescore.sequences.forecasting.member import Member
from rescore.sequences.readout import Example
from rescore.sequences.seasons import find_seasons

# A candidate is built on demand, so that each of several threads can build its own.
Candidate = Callable[[], Member]

_WIDEST_WINDOW = 800
_SAMPLE_ROWS = 20_000
# A simulation from outside inputs usually has only a short history to start from.
_SIMULATION_WASHOUT = 48


@dataclass
class Candidates:
    """Makes candidates that suit the length, the pace and the seasons of some training data."""

    examples: list[Example]
    feedback: Feedback
    seed: int
    least_washout: int
    penalties: tuple[float, ...]  # the user's, if any

    def __post_init__(self) -> None:
        inputs, self.targets = max(self.examples, key=lambda example: len(example[0]))
        self.inputs, self.channels = without_gaps(inputs[-_SAMPLE_ROWS:]), inputs.shape[1]
        self.rows = sum(len(inputs) for inputs, _ in self.examples)
        self.longest_lag = int(0.45 * np.median([len(inputs) for inputs, _ in self.examples]))
        self.nodes = 150 if self.rows < 2000 else 300
        self.is_driven = len(self.feedback.outside) > 0

    def rounds(self, are_linear: bool) -> list[list[Candidate]]:
        """Return the candidates and, unless the series is long, further ones for a second round."""
        if not (self.is_driven or self.seasons) and all(map(_is_random_walk, self.inputs.T)):
            changes = np.diff(self.inputs.T)
            drifts = any(abs(x.mean()) > 2.5 * x.std() / math.sqrt(len(x)) for x in changes)
            walk = self._autoregression((0,), has_level=False, is_joint=True)
            walk = replace(walk, name="random walk" + drifts * " with drift", has_intercept=drifts)
            return [[lambda: walk]]  # Any other candidate would win only by chance.
        if are_linear:
            return [list(self._linear())]
        first, second = self._nonlinear()
        return [[*self._linear(), *first], second if self.rows < 5000 else []]

    def _linear(self) -> Iterator[Candidate]:
        """Yield autoregressions on the last few inputs, and on those around each season."""

        def around(ends: Iterable[int], width: int) -> tuple[int, ...]:
            lags = {end + shift for end in ends for shift in range(-width, width)}
            return tuple(sorted(lags | {0, 1, 2}))

        fed = self.feedback.fed
        counts = (1, 3, 12, 30) if fed.size else (1, 3, 12, 50, 200)
        windows = [tuple(range(count)) for count in counts]
        for season in self.seasons[:1]:
            cycles = range(season, min(7 * season, self.longest_lag - 2) + 1, season)
            windows += [around([season], 1), around(self.seasons, 2)]
            windows += [around(cycles, 2), around(cycles, min(3, season))]
        for lags in filter(self._fits, dict.fromkeys(windows)):
            yield partial(self._autoregression, lags, has_level=True, is_joint=True)
            if not self.is_driven:  # A model of differences drifts away in a long simulation.
                yield partial(self._autoregression, lags, has_level=False, is_joint=len(fed) == 1)
            if len(fed) > 1:
                yield partial(self._autoregression, lags, has_level=True, is_joint=False)

    def _nonlinear(self) -> list[list[Candidate]]:
        pace, window, now = self._pace, self._window, (0,)
        sines, network, polynomial = self._sines, self._network, self._polynomial
        slow = math.ceil(1.5 * pace)
        first: list[tuple] = [  # a method, and its arguments
            (polynomial, window(3), 1, 5),
            (polynomial, window(12 if self.is_driven else 4), 4, 3),
            (sines, window(4, pace), 0.2),
            (sines, window(4, pace), 2),
            (sines, window(5, slow), 0.5),
            (sines, window(6, slow), 2),
            (network, window(3), 0.3, "tanh", 0.5, 0.4 / pace),
            (network, window(3), 0.3, "tanh", 0.9 if pace > 1 else 0.3, 1 / pace),
        ]
        if self.is_driven:
            first += [(network, now, 2, "tanh", 0, 1), (network, window(12), 0.3, "tanh", 0.9, 1)]
            first += [(network, window(3), 1, "tanh", radius, 0.4 / pace) for radius in (0.5, 0.9)]
            first.append((self._adapted, window(30 if self.rows > 5000 else 10)))
        if not self.feedback.fed.size:
            first += [(network, now, 1, "tanh", 0.6, leak) for leak in (0.5, 0.1, 0.02)]
        second: list[tuple] = [(sines, window(9, pace), gain) for gain in (0.7, 1.5)]
        if len(self.feedback.fed) > 1:
            steps = tuple(range(5))
            first.append((polynomial, steps, 0, 3))
            second += [(polynomial, steps[:3], 0, 4), (polynomial, steps, 0, 2)]
            second += [(polynomial, steps, 1, 5), (polynomial, steps, 2, 4)]
            second += [(sines, steps[:count], 0.3) for count in (1, 2, 4)]
        else:
            second += [(sines, window(6, pace), gain) for gain in (1, 2, 3)]
            second += [(sines, window(8, 2 * pace), gain) for gain in (0.5, 1, 2, 3)]
            second += [(sines, window(5, slow), gain) for gain in (0.25, 1.2, 2, 3)]
            second += [(network, window(3), x, "tanh", 0.8, 0.4 / pace) for x in (0.15, 0.6)]
        if self.rows < 400:
            second += [(sines, window(4, pace), gain) for gain in (0.6, 1.2, 3)]
            second += [(network, now, x, "sin", 0.8, leak) for x in (1.5, 2.5) for leak in (0.5, 1)]
            second += [(network, window(3), 1, "tanh", 0.9, 0.5)]
        return [
            [partial(make, lags, *rest) for make, lags, *rest in rows if self._fits(lags)]
            for rows in (first, second)
        ]

    def _window(self, values: int, stride: int = 1) -> tuple[int, ...]:
        """Return enough lags to hold so many of the values that are fed back."""
        count = max(math.ceil(values / max(len(self.feedback.fed), 1)), 2)
        return tuple(range(0, count * stride, stride))

    @cached_property
    def seasons(self) -> list[int]:
        """The seasons that the most targets have, if targets are fed back."""
        columns = self.targets[-_SAMPLE_ROWS:, self.feedback.feeders[:20]].T
        votes = Counter(season for column in columns for season in find_seasons(column))
        return sorted(season for season, _ in votes.most_common(2))

    @property
    def _pace(self) -> int:
        """A third of the steps in which the autocorrelation of the targets falls to a half."""
        values = without_gaps(self.targets[-_SAMPLE_ROWS:])
        slowest = 4 if self.is_driven else min(len(values) // 80, 50)
        for pace in range(1, slowest):
            if np.square(values[3 * pace + 2 :] - values[: -3 * pace - 2]).sum() > values.size:
                return pace
        return max(slowest, 1)

    def _fits(self, lags: tuple[int, ...]) -> bool:
        width = len(lags) * self.channels
        return lags == (0,) or (max(lags) <= self.longest_lag and width <= _WIDEST_WINDOW)

    def _member(self, name: str, reservoir: Lagged, memory: int = 0) -> Member:
        """Return a member that learns the change of each target that is fed back."""
        prior = np.zeros((reservoir.nodes, self.targets.shape[1]))
        prior[self.feedback.fed, self.feedback.feeders] = 1
        lags = reservoir.lags
        named = ", ".join(map(str, lags)) if len(lags) < 4 else f"0, {lags[1]}, ..., {lags[-1]}"
        inputs = f"the lags {named}" if len(lags) > 1 else "the latest row"
        name, washout = f"{name} on {inputs}", max(*lags, memory, self.least_washout)
        return Member(name, reservoir, washout, prior, penalties=self.penalties)

    def _autoregression(self, lags: tuple[int, ...], has_level: bool, is_joint: bool) -> Member:
        name = "linear model" + ("" if has_level else " of differences")
        name += "" if is_joint else " for each column"
        member = self._member(name, Lagged(self.channels, lags))
        basis, fed = np.eye(member.reservoir.nodes), self.feedback.fed
        channel_of = np.arange(len(basis)) % self.channels
        if not has_level:  # Each value that is fed back is measured from the latest one.
            basis[fed] -= channel_of == fed[:, None]
        if is_joint:
            return replace(member, bases=(basis,))
        is_outside = np.isin(channel_of, self.feedback.outside)
        source_of = np.take(self.feedback.sources, channel_of)
        own = [is_outside | (source_of == output) for output in range(self.targets.shape[1])]
        return replace(member, bases=tuple(basis[:, x] if x.any() else basis for x in own))

    def _windows(self, lags: tuple[int, ...]) -> np.ndarray:
        return Lagged(self.channels, lags).run(self.inputs)[0]

    def _polynomial(self, lags: tuple[int, ...], depth: int, highest: int) -> Member:
        """Multiply the principal components of the ``depth`` latest lags, up to the ``highest``
        degree that gives not many more products than a network has nodes.

        A depth of 0 does so for each lag apart, as a multistep integrator of an equation would.
        """
        groups, width = (1, depth * self.channels) if depth else (len(lags), self.channels)
        sizes, axes = _principal_axes(self._windows(lags)[:, :width])
        count, degree = min(len(sizes), 15 if depth else 10), highest
        while degree > 2 and groups * math.comb(count + degree, degree) > 1.5 * self.nodes:
            degree -= 1
        axes = axes[:, :count] * 0.5 / np.sqrt(sizes[:count] * sizes[0])
        placed = np.zeros((len(lags) * self.channels, count * groups))
        for group in range(groups):
            placed[group * len(axes) :][: len(axes), group::groups] = axes
        reservoir = Lagged(self.channels, lags, axes=placed, degree=degree, groups=groups)
        return self._member(f"polynomial of degree {degree}", reservoir)

    def _sines(self, lags: tuple[int, ...], gain: float) -> Member:
        rng, width = self._generator(lags, gain), len(lags) * self.channels
        axes = rng.normal(0, gain / math.sqrt(width), (width, self.nodes))
        reservoir = Lagged(
            self.channels, lags, axes=axes, phases=rng.uniform(-np.pi, np.pi, self.nodes)
        )
        return self._member(f"{self.nodes} random sines of gain {gain:g}", reservoir)

    def _generator(self, lags: tuple[int, ...], *sizes: float) -> np.random.Generator:
        return np.random.default_rng([self.seed, *lags, *(round(100 * size) for size in sizes)])

    def _network(
        self, lags: tuple[int, ...], gain: float, activation: str, radius: float, leak: float
    ) -> Member:
        rng = self._generator(lags, gain, radius, leak)
        w_in = np.zeros((self.nodes, len(lags) * self.channels))
        read = self.channels if radius else w_in.shape[1]  # Links remember the earlier inputs.
        w_in[:, :read] = rng.normal(0, gain / math.sqrt(read), (self.nodes, read))
        # The spectral radius of such a matrix is close to `radius`.
        w_res = rng.normal(0, radius / math.sqrt(self.nodes), (self.nodes, self.nodes))
        bias = rng.uniform(-1, 1, self.nodes) * (np.pi if activation == "sin" else 1)
        network = EchoStateNetwork(w_in, w_res, activation, float(leak), bias)
        name, memory = f"{self.nodes} unlinked {activation} nodes of gain {gain:g}", 0
        if radius:
            name = f"echo state network of gain {gain:g}, radius {radius:g} and leak {leak:.2g}"
            is_simulation = self.is_driven and self.feedback.fed.size
            most = _SIMULATION_WASHOUT if is_simulation else self.rows // 6
            memory = min(round(25 / leak), most, self.longest_lag)
        return self._member(name, Lagged(self.channels, lags, network), memory)

    def _adapted(self, lags: tuple[int, ...]) -> Member:
        """Draw unlinked nodes four times over, each time along the directions of the window in
        which the last fit bent most. A plant's nonlinearity often has only a few such."""
        member, rng = self._network(lags, 1, "tanh", 0, 1), np.random.default_rng(self.seed)
        assert isinstance(member.reservoir, Lagged) and member.reservoir.network
        network, window = member.reservoir.network, self._windows(lags)[::4]
        sizes, axes = _principal_axes(window)
        for _ in range(4):
            fitted = member.having_read([(self.inputs, self.targets[-_SAMPLE_ROWS:])])
            weights = fitted.solved((1e-5 * len(window),)).weights[0, -self.nodes :]
            slopes = (1 - network.step(np.zeros(self.nodes), window) ** 2) * weights.sum(axis=1)
            bends, directions = _principal_axes(slopes @ network.w_in @ (axes * sizes))
            mixture = directions * bends / np.linalg.norm(bends)
            w_in = axes / sizes @ mixture @ rng.normal(size=(len(bends), self.nodes))
            bias = rng.uniform(-2, 2, self.nodes)
            network = EchoStateNetwork(w_in.T, network.w_res, "tanh", bias=bias)
            reservoir = Lagged(self.channels, lags, network)
            member = self._member(f"{self.nodes} adapted tanh nodes", reservoir)
        return member


def _is_random_walk(values: np.ndarray) -> bool:
    """Tell whether neither the level nor the last changes say more of the next change than chance
    would, by the Bayesian information criterion."""
    changes = np.diff(values)
    if (count := len(changes) - 3) < 12:
        return False
    design = np.c_[np.ones(count), values[3:-1], changes[2:-1], changes[1:-2], changes[:-3]]
    wanted = changes[3:]
    for columns in ([0, 1], [0, 2], [0, 1, 2, 3, 4]):
        residuals = wanted - design[:, columns] @ np.linalg.lstsq(design[:, columns], wanted)[0]
        # A random walk's level seems to matter more than an ordinary regressor does.
        if residuals.var() * count ** (len(columns) / count) < wanted.var():
            return False
    return True


def _principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the standard deviation along each principal axis, above zero, and the axes."""
    _, sizes, axes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return np.maximum(sizes, 1e-7 * (sizes[0] or 1)) / math.sqrt(len(rows)), axes.T
