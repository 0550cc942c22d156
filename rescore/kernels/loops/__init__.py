"""The kernels: each module here has a function ``run``, which Numba compiles to machine code.

``esn`` and ``tdr`` drive many signals side by side, one in each lane of a SIMD vector.
``esn_sequence`` and ``tdr_sequence`` drive one long sequence, with one node in each lane. ``bank``,
``legendre`` and ``memory`` drive the reservoirs of the signal recipe.
"""
