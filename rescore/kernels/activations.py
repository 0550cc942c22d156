"""The activations, on ``Lanes``. Each keeps within [-1, 1], which the bounds rely on."""

import math

from rescore.kernels.compiler import inline
from rescore.kernels.interface import ACTIVATIONS, NEAR_ZERO, SMALL_SINE
from rescore.kernels.lanes import (
    Lanes,
    absolute,
    any_above,
    as_exponent,
    fma,
    libm_sin,
    maximum,
    minimum,
    negate_if_odd,
    polynomial,
    where_above,
)

_SIN, _TANH, _LOGISTIC = (ACTIVATIONS[name] for name in ("sin", "tanh", "logistic"))

# Adding this rounds a float to an integer, and leaves that integer in the mantissa's low bits.
_ROUNDER = 1.5 * 2.0**52
_PI_REST = 1.2246467991473532e-16  # what float64 drops from pi
_LARGEST_REDUCED = 1e12
# (sin r - r) / r^3 in powers of r^2, highest first: a least-squares fit at Chebyshev points of
# [-pi/2, pi/2], good to 1.2e-16.
_SINE_SERIES = (
    -7.363926665215711e-13,
    1.6047233878717768e-10,
    -2.5051848983350412e-08,
    2.7557316029469204e-06,
    -0.00019841269819619788,
    0.008333333333260551,
    -0.1666666666666577,
)
_sine_series = polynomial(_SINE_SERIES)
# tanh r = r odd(r^2) / even(r^2): Lambert's continued fraction, cut where |r| < 0.18 allows.
_odd, _even = polynomial([21, 1260, 10395]), polynomial([1, 210, 4725, 10395])


@inline
def _sin_near_zero(r: Lanes) -> Lanes:
    square = r * r
    return fma(r * square, _sine_series(square), r)


@inline
def sin(x: Lanes) -> Lanes:
    """sin x = (-1)^k sin(x - k pi). The branches save work and change no lane's value.

    Without a fused multiply-add, k pi is rounded: an error of up to 2e-16 |x|, as x itself has.
    """
    if not any_above(x * x, NEAR_ZERO**2):
        return _sin_near_zero(x)
    size = absolute(x)
    counter = fma(x, 1 / math.pi, _ROUNDER)
    turns = where_above(size, math.pi / 2, counter, _ROUNDER)
    k = turns - _ROUNDER
    value = negate_if_odd(_sin_near_zero(fma(k, -_PI_REST, fma(k, -math.pi, x))), turns)
    if any_above(size, _LARGEST_REDUCED):
        return where_above(size, _LARGEST_REDUCED, libm_sin(x), value)
    return value


@inline
def tanh(x: Lanes) -> Lanes:
    """The addition theorem on x = r + s, where s = k log(2) / 2 and tanh s = less / more."""
    x = minimum(maximum(x, -20.0), 20.0)
    biased = fma(x, 2 / math.log(2), _ROUNDER + 1023)
    r = fma(biased - (_ROUNDER + 1023), -math.log(2) / 2, x)
    square, power = r * r, as_exponent(biased)
    odd, even, less, more = r * _odd(square), _even(square), power - 1.0, power + 1.0
    return fma(less, even, more * odd) / fma(more, even, less * odd)


@inline
def activate(code: int, x: Lanes) -> Lanes:
    if code == SMALL_SINE:
        return _sin_near_zero(x)
    if code == _SIN:
        return sin(x)
    if code == _TANH:
        return tanh(x)
    if code == _LOGISTIC:
        return fma(tanh(x * 0.5), 0.5, 0.5)
    return minimum(maximum(x, -1.0), 1.0)
