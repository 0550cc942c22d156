"""A fitted classifier: signals -> preparation -> reservoir -> features -> readout -> scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Self, TypeVar

import numpy as np

from rescore.data.leaks import find_related, warn_of_copies
from rescore.data.rounding import digests
from rescore.data.signals import Batch
from rescore.data.stretches import Fingerprint, search
from rescore.features.base import FEATURES
from rescore.features.encoded import Encoded, Vectors
from rescore.model import calibration
from rescore.model.classes import numbered, with_label
from rescore.model.drawing import generator
from rescore.model.encoder import Encoder
from rescore.model.novelty import MOST_EXAMPLES, Novelty
from rescore.model.parts import for_data, options_for, parts_of, warn_of_unused
from rescore.model.settings import Settings
from rescore.readouts.base import READOUTS, Readout, settle_ties
from rescore.readouts.weighting import signal_weights
from rescore.support.errors import InputError
from rescore.support.settings import Shape
from rescore.support.threads import blas, map_parts

Result = TypeVar("Result")

_SIGNALS_PER_BATCH = 256
_MOST_BYTES_KEPT = 2**28  # larger sets of feature vectors are computed anew whenever needed
_UNCALIBRATED = (
    "This model holds no calibration, because an early release wrote it (model format 1). It "
    "predicts as before, but probabilities and typicality need a new fit."
)


@dataclass(frozen=True)
class Model:
    """A fitted classifier, as the estimator, the command line and a study all use it."""

    settings: Settings
    classes: Annotated[np.ndarray, Shape("classes", "biufUSMm")]  # the sorted labels
    encoder: Encoder
    readout: Readout
    offsets: Annotated[np.ndarray, Shape("classes")]  # added to the scores, to balance the classes
    steps: int | None  # the length of the training signals, if they had one length
    description: dict[str, Any]  # how the training data was read, so that new data is read alike
    column_names: tuple[str, ...] | None = None  # if the training data was one DataFrame
    temperature: float | None = None  # These three come from the calibration.
    novelty: Novelty | None = None
    fingerprint: Fingerprint | None = None

    @classmethod
    def fit(
        cls,
        settings: Settings,
        signals: Batch,
        labels: np.ndarray,
        description: dict[str, Any] | None = None,
        calibrate: bool = True,
        groups: np.ndarray | None = None,
        spans: np.ndarray | None = None,
    ) -> Self:
        """Fit a classifier, from preparation to readout, on signals that have one label each.

        Without ``calibrate`` the fit is faster, and the model gives scores only. Calibration holds
        out some training signals, together with those that their ``groups``, ``spans`` or values
        relate them to.
        """
        description = description or {}
        settings = for_data(settings, description)
        warn_of_unused(settings)
        names, classes, by_number = numbered(labels, settings)
        lengths = {len(signal) for signal in signals}
        steps = lengths.pop() if len(lengths) == 1 else None
        options, holdout, known = options_for(by_number), None, None
        if calibrate or settings.class_weight == "balanced" or len(options) > 1:
            pairs, known = search(signals, spans)
            related = find_related(signals, labels, groups, spans, pairs)
            holdout = calibration.Holdout.of(classes, related)
            if calibrate:
                warn_of_copies(related, labels)

        def with_loss(option: Settings) -> tuple[Self, float]:
            rng, parts = generator(option), parts_of(option)
            encoder = Encoder.fit(option, signals, rng)
            encoded = encoder.encode(signals)
            vectors = _computed_if_small(encoded, parts.readout_class)
            fit = partial(parts.readout_class.fit, settings=parts.readout_settings(), rng=rng)
            readout = fit(vectors, classes)
            model = cls(settings, names, encoder, readout, np.zeros(len(names)), steps, description)
            if holdout is None:
                return model, 0
            rows, scores = holdout.scores(readout, fit, vectors, rng)
            truth, weights = classes[rows], signal_weights(classes, option.class_weight)[rows]
            if option.class_weight == "balanced":
                model = replace(model, offsets=calibration.balancing_offsets(scores, truth))
            temperature = calibration.fit_temperature(scores + model.offsets, truth, weights)
            found = calibration.probabilities(scores + model.offsets, temperature)
            loss, error = calibration.brier_score(found, truth, weights)
            if calibrate:
                novelty = Novelty.fit(vectors, encoded.signals, holdout.units, rng)
                model = replace(model, temperature=temperature, novelty=novelty, fingerprint=known)
            # The first option is the usual one, which another must beat by a standard error.
            return model, loss if option is options[0] else loss + error

        return min(map(with_loss, options), key=lambda pair: pair[1])[0]

    @property
    def choice(self) -> dict[str, str | None]:
        """The registered names of the model's features and readout."""
        features, readout = FEATURES.name_of(self.encoder.features), READOUTS.name_of(self.readout)
        return {"features": features, "readout": readout}

    @property
    def channels(self) -> int:
        """The number of channels that a signal must have."""
        return self.encoder.preparation.inputs

    @property
    def least_typicality(self) -> float | None:
        """The lowest typicality (p-value) that any signal can get, or None if not calibrated."""
        return 1 / (1 + len(self.novelty.strangeness)) if self.novelty else None

    def scores(self, signals: Batch) -> np.ndarray:
        """Return a (signals, classes) array, in which a higher score means a better match."""
        return np.concatenate(self._in_batches(self._scores, signals))

    def probabilities(self, signals: Batch) -> np.ndarray:
        """Return the probability of each class for each signal, as (signals, classes)."""
        if self.temperature is None:
            raise InputError(_UNCALIBRATED)
        return calibration.probabilities(self.scores(signals), self.temperature)

    def typicality(self, signals: Batch) -> np.ndarray:
        """Return for each signal the share of the training signals that are at least as unusual."""
        _, _, typicality = self.judge(signals)
        if typicality is None:
            raise InputError(_UNCALIBRATED)
        return typicality

    def judge(self, signals: Batch) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
        """Return the signals' class scores, probabilities and typicality from one reservoir run.

        A model that was not calibrated gives None for the last two.
        """
        novelty = self.novelty
        if self.temperature is None or novelty is None:
            return self.scores(signals), None, None

        def judge_batch(encoded: Encoded) -> tuple[np.ndarray, np.ndarray]:
            vectors = encoded if self.readout.streams_states else np.asarray(encoded)
            return self._scores(vectors), novelty.typicality(vectors, encoded.signals)

        batches = self._in_batches(judge_batch, signals)
        scores, typicality = map(np.concatenate, zip(*batches, strict=True))
        return scores, calibration.probabilities(scores, self.temperature), typicality

    def has_seen(self, signals: Batch) -> np.ndarray:
        """Return whether each signal was trained on, or shares a stretch with one that was."""
        is_seen = np.zeros(len(signals), dtype=bool)
        if self.fingerprint:
            is_seen |= self.fingerprint.knows(signals)
        if novelty := self.novelty:  # It also knows added classes, and models without fingerprint.
            batches = self._in_batches(lambda batch: novelty.holds(batch, batch.signals), signals)
            is_seen |= np.concatenate(batches) & (digests(signals) > 0)
        # A model of format 2 or 3 holds only a sample of a large training set.
        return is_seen | (not self.fingerprint and is_seen.sum() > MOST_EXAMPLES / 2)

    def with_class(self, signals: Batch, label: object) -> Self:
        """Return a copy of the model with one more class, ``label``, learnt from these signals.

        The other classes keep their scores. Only a subspace readout can add a class.
        """
        classes, place = with_label(self.classes, label)
        encoded = self.encoder.encode(signals)
        vectors = _computed_if_small(encoded, type(self.readout))
        return replace(
            self,
            classes=classes,
            readout=self.readout.with_class(vectors, place),
            offsets=np.insert(self.offsets, place, 0),
            novelty=self.novelty.with_class(vectors, encoded.signals) if self.novelty else None,
        )

    def _scores(self, vectors: Vectors) -> np.ndarray:
        return settle_ties(self.readout.scores(vectors) + self.offsets)

    def _in_batches(self, function: Callable[[Encoded], Result], signals: Batch) -> list[Result]:
        encoded, threaded = self.encoder.encode(signals), self.encoder.reservoir.is_thread_safe
        if len(encoded) == 1:  # as in a live stream, where setting up threads would add a delay
            return [function(encoded)]
        size = encoded.signals.at_once(_SIGNALS_PER_BATCH)
        with blas().limit(limits=1):
            return map_parts(lambda rows: function(encoded[rows]), len(encoded), size, threaded)


def _computed_if_small(encoded: Encoded, readout_class: type[Readout]) -> Vectors:
    """Compute small sets of vectors now, so that the reservoir need not run over them twice."""
    if readout_class.streams_states:
        return encoded
    size = np.asarray(encoded[:1]).nbytes * len(encoded)
    return np.asarray(encoded) if size <= _MOST_BYTES_KEPT else encoded
