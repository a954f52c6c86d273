"""Simulated pairs of classes whose optimal AUC is known."""

from .chan import checkerboard, equal_covariance, equal_means, unequal_covariance
from .gaussians import gaussian
from .population import Population
from .woods import gaussian_in_uniform, overlapping_gaussians, xor

__all__ = [
    "Population",
    "checkerboard",
    "equal_covariance",
    "equal_means",
    "gaussian",
    "gaussian_in_uniform",
    "overlapping_gaussians",
    "unequal_covariance",
    "xor",
]
