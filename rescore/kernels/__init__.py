"""The compiled loops that drive reservoirs. This package imports nothing else of rescore.

The loops, or *kernels*, lie in ``loops``. They are written with the vector type of ``lanes``, the
loads and stores of ``access``, and the helpers in ``activations`` and ``tiles``. ``compiler`` turns
one into object code for the CPU that ``target`` describes, ``cache`` keeps that code on disk, and
``runtime`` links and calls it. ``packing`` lays out its weights.
"""
