"""Three radial basis function (RBF) systems, which the reservoirs are compared with on digits.

Each system has one *recogniser* per class, which answers how strongly an image belongs to that
class. An image is a row of pixels. docs/rbf-systems.md describes the systems and their source.
"""
