"""What a kernel and its caller agree on."""

# Values per vector. Four AVX-512 registers' worth hides the latency of a multiply-add.
WIDTH = 32
# Samples of a channel that a ring of the bank reads at once.
TAPS = 7
ACTIVATIONS = {"sin": 0, "tanh": 1, "logistic": 2, "piecewise_linear": 3}
# The code of a sine whose arguments are known to be at most NEAR_ZERO, safely under pi / 2.
SMALL_SINE, NEAR_ZERO = len(ACTIVATIONS), 1.57
ENTRY = "rescore_kernel"


class Constant(int):
    """An argument that is compiled in, so that loops over it unroll. Each value compiles anew."""


# Per argument: its dtype and its dimensions (0 for a number), or the value of a constant.
Signature = tuple[tuple[str, int] | int, ...]
