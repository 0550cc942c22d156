"""The activation functions, computed on ``Lanes``.

The value of each lies within [-1, 1], which the bounds in ``paper/bounds.py`` rely on.
"""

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
_PI_REST = 1.2246467991473532e-16  # The true pi minus math.pi.
_LARGEST_REDUCED = 1e12  # The sine of a larger argument is left to the C library.
# The coefficients of (sin r - r) / r^3 as a polynomial in r^2, with the highest power first. They
# are a least-squares fit at Chebyshev points of [-pi/2, pi/2], and are accurate to 1.2e-16.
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
# For |r| < 0.18, tanh r = r odd(r^2) / even(r^2), from the start of Lambert's continued fraction.
_odd, _even = polynomial([21, 1260, 10395]), polynomial([1, 210, 4725, 10395])


@inline
def _sin_near_zero(r: Lanes) -> Lanes:
    """Return the sine of arguments between -pi/2 and pi/2."""
    square = r * r
    return fma(r * square, _sine_series(square), r)


@inline
def sin(x: Lanes) -> Lanes:
    """Return the sine, as (-1)^k sin(x - k pi) with the whole number k nearest to x / pi.

    The branches only save work, so a lane's value never depends on the other lanes. On a CPU
    without a fused multiply-add, k pi is rounded. That adds an error of up to 2e-16 |x|, which is
    the size of the rounding error that x already has.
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
    """Return the hyperbolic tangent, from the addition formula for tanh(r + s).

    Here s = k log(2) / 2 for the whole number k that makes r smallest, so that
    tanh s = (2^k - 1) / (2^k + 1).
    """
    x = minimum(maximum(x, -20.0), 20.0)
    biased = fma(x, 2 / math.log(2), _ROUNDER + 1023)
    r = fma(biased - (_ROUNDER + 1023), -math.log(2) / 2, x)
    square, power = r * r, as_exponent(biased)
    odd, even, less, more = r * _odd(square), _even(square), power - 1.0, power + 1.0
    return fma(less, even, more * odd) / fma(more, even, less * odd)


@inline
def activate(code: int, x: Lanes) -> Lanes:
    """Apply the activation whose code ``interface.py`` gives."""
    if code == SMALL_SINE:
        return _sin_near_zero(x)
    if code == _SIN:
        return sin(x)
    if code == _TANH:
        return tanh(x)
    if code == _LOGISTIC:
        return fma(tanh(x * 0.5), 0.5, 0.5)
    return minimum(maximum(x, -1.0), 1.0)


@inline
def leaked(leak: float, value: Lanes, old: Lanes) -> Lanes:
    """Return the new state of leaky nodes, ``leak * value + (1 - leak) * old``."""
    return value if leak == 1 else fma(leak, value, (1 - leak) * old)
