"""Sensitivity dials for a trained network (Woods and Bowyer, 1997)."""
