"""The constants that kernels and their callers share. Importing them does not import Numba."""

from typing import Any

Matrix = Any  # an ndarray or a scipy.sparse.csr_array, of float64 values

# The number of values in a vector. As many as four AVX-512 registers hold, which is enough
# independent work to hide the latency of a multiply-add.
WIDTH = 32
# The number of nodes in a vector of the kernels for one sequence. `access.pick_from_window` relies
# on this value.
NODE_GROUP = 16
# The number of delayed samples of a channel that a ring of the bank reads at each step.
TAPS = 7

# The code by which a kernel knows each activation.
ACTIVATIONS = {"sin": 0, "tanh": 1, "logistic": 2, "piecewise_linear": 3}
# The code of a faster sine, for arguments that are known to be at most NEAR_ZERO in size.
SMALL_SINE = len(ACTIVATIONS)
NEAR_ZERO = 1.57  # This is safely under pi / 2.

# The codes of the ways to store recurrent weights. `packing.py` describes them.
DENSE, SPARSE, WINDOWED = range(3)

# The name of the function that a kernel's object code exports.
ENTRY = "rescore_kernel"


class Constant(int):
    """A whole-number argument whose value is compiled into the kernel, so that loops can unroll.

    The kernel is compiled again for each new value.
    """


# A signature has one entry for each argument of a kernel. The entry is the value of a `Constant`,
# or else the argument's dtype and its number of dimensions, which is 0 for a plain number.
Signature = tuple[tuple[str, int] | int, ...]
