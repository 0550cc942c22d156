"""The image recipe's reservoir: a small echo state network that is swept over an image."""

import math
from dataclasses import dataclass
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.data.preparation import Prepared
from rescore.reservoirs.esn import EchoStateNetwork
from rescore.reservoirs.interface import RESERVOIRS, PoolingReservoir
from rescore.support.errors import InputError
from rescore.support.settings import PartSettings, Shape, list_of, setting, whole_number

_NODES = 16
_GAIN = 2.0
_RADIUS = 0.5


@dataclass(frozen=True, kw_only=True)
class ImageSweepSettings(PartSettings):
    """The settings of the image recipe's reservoir."""

    image_shape: tuple[int, int] | None = setting(
        None,
        list_of(whole_number(), "(height, width)", length=2),
        "The height and width of the images, if each signal is an image flattened row by row.",
    )


@RESERVOIRS.add("sweep", ImageSweepSettings)
@dataclass(frozen=True)
class ImageSweep(PoolingReservoir):
    """Runs an echo state network along each row of an image, and pools its states over a grid.

    The network starts each row from the zero state, and its input is the patch of pixels around
    the current one. It sees two *views* of the image: one as it is, and one that is centred and
    brought to a standard size. docs/image-recipe.md explains the method.
    """

    image_shape: tuple[int, int]
    background: Annotated[np.ndarray, Shape("channels")]
    w_in: Annotated[np.ndarray, Shape("nodes _")]
    w_res: Annotated[np.ndarray, Shape("nodes nodes")]
    side: int = 16  # the height and width of a view, in pixels
    # In the normalised view, the ink's standard deviation along its longer axis, in image widths.
    ink_deviation: float = 0.25
    # 1 would make the ink round, so that a stroke looks like a blob; 0 keeps its slant and aspect.
    rounding: float = 0.6
    patch: int = 3  # the height and width of the network's input, in pixels
    cells: int = 5  # the number of squares along each side of the pooling grid
    cell_deviation: float = 0.6  # the width of a square's Gaussian window, in squares
    power: float = 0.25  # the energies are raised to this, so that faint strokes count too

    is_thread_safe: ClassVar[bool] = True
    signals_per_part: ClassVar[int] = 64  # few enough for their states to stay in the cache

    @classmethod
    def for_signals(
        cls, settings: ImageSweepSettings, signals: Prepared, rng: np.random.Generator
    ) -> Self:
        """Draw the network, and take the median of the images' borders as their background."""
        assert settings.image_shape is not None
        height, width = map(int, settings.image_shape)
        if signals.steps != height * width:
            raise InputError(
                f"An image of {height} x {width} has {height * width} pixels, "
                f"but a signal has length {signals.steps}."
            )
        border = np.ones((height, width), dtype=bool)
        border[1:-1, 1:-1] = False
        background = np.median(np.asarray(signals)[:, border.ravel()], axis=(0, 1))
        w_in = rng.standard_normal((_NODES, len(background), cls.patch**2))
        # With weights that sum to zero, a node answers to edges and not to brightness.
        w_in = (w_in - w_in.mean(axis=2, keepdims=True)).reshape(_NODES, -1)
        w_in = _GAIN * w_in / np.linalg.norm(w_in, axis=1, keepdims=True)
        rotation = np.linalg.qr(rng.standard_normal((_NODES, _NODES))).Q
        return cls((height, width), background, w_in, _RADIUS * rotation)

    def summaries(self, signals: np.ndarray) -> np.ndarray:
        """Return one vector of length 1 for each image.

        For each view, each square of the pooling grid and each node, it holds the energy (the sum
        of squares) of the node's positive states, and that of its negative states.
        """
        count, side = len(signals), self.side
        images = signals.reshape(count, *self.image_shape, -1) - self.background
        seen = views(images, side, self.ink_deviation, self.rounding)
        padded = np.pad(seen, [(0, 0), (0, 0), *[(self.patch // 2,) * 2] * 2, (0, 0)])
        patches = sliding_window_view(padded, (self.patch, self.patch), axis=(2, 3))
        network = EchoStateNetwork(self.w_in, self.w_res, "tanh")
        states = network.states(patches.reshape(-1, side, math.prod(patches.shape[4:])))
        energies = np.square([np.maximum(states, 0), np.minimum(states, 0)])
        places = (np.arange(side) + 0.5) * self.cells / side - 0.5
        offsets = (places - np.arange(self.cells)[:, None]) / self.cell_deviation
        windows = np.exp(-0.5 * offsets**2)
        along_rows = (windows @ energies).reshape(2, count, seen.shape[1], side, -1)
        pooled = np.hstack(windows @ along_rows).reshape(count, -1) ** self.power
        return pooled / np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-12)


def views(images: np.ndarray, side: int, ink_deviation: float, rounding: float) -> np.ndarray:
    """Return two views of each image, as an (images, 2, side, side, channels) array.

    ``images`` has the shape (images, height, width, channels), and its background is 0. The first
    view keeps the place and size of the ink, which may be what tells the classes apart. The second
    is centred on the ink and scaled to it. Positions run from -1/2 to 1/2 along both axes.
    """
    from scipy import ndimage  # here, since it is slow to import

    # Sampling a larger image without blurring it would miss thin strokes.
    blur = np.maximum(np.array(images.shape[1:3]) / side - 1, 0) / 2
    images = ndimage.gaussian_filter(images, blur, axes=(1, 2))
    grid = _positions(side, side)
    centres, stretches = _ink_frames(images, ink_deviation, rounding)
    both = [_sampled(images, grid), _sampled(images, centres + stretches @ grid)]
    return np.stack(both, axis=1).reshape(len(images), 2, side, side, -1)


def _ink_frames(
    images: np.ndarray, ink_deviation: float, rounding: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre of each image's ink, and the 2 x 2 map from the normalised view onto it."""
    count, height, width, _ = images.shape
    ink = np.abs(images).sum(axis=3).reshape(count, 1, -1) + 1e-12  # a blank fills its frame
    ink /= ink.sum(axis=2, keepdims=True)
    positions = _positions(height, width)
    centres = (ink * positions).sum(axis=2, keepdims=True)
    offsets = positions - centres
    within_pixel = np.diag([height**-2.0, width**-2.0]) / 12  # gives even a dot some extent
    variances, axes = np.linalg.eigh((ink * offsets) @ offsets.mT + within_pixel)
    deviations = np.sqrt(variances)[:, None]
    longer = deviations[:, :, 1:]
    scales = longer / ink_deviation * (deviations / longer) ** rounding
    return centres, (axes * scales) @ axes.mT


def _positions(height: int, width: int) -> np.ndarray:
    """Return the (2, pixels) coordinates of the pixels' centres, row by row."""
    return (np.indices((height, width)).reshape(2, -1) + 0.5) / [[height], [width]] - 0.5


def _sampled(images: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Interpolate the images bilinearly at the positions, with background outside the frame.

    ``positions`` has the shape (2, pixels), or (images, 2, pixels) if each image has its own.
    """
    from scipy import ndimage  # here, since it is slow to import

    count, height, width, _ = images.shape
    pixels = (positions + 0.5) * [[height], [width]] - 0.5
    where = np.broadcast_arrays(np.arange(count)[:, None], pixels[..., 0, :], pixels[..., 1, :])
    planes = [
        ndimage.map_coordinates(plane, where, order=1, mode="grid-constant")
        for plane in np.moveaxis(images, 3, 0)
    ]
    return np.stack(planes, axis=-1)
