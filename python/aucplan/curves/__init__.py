"""AUC against training size: sweeps, their results, and the line in 1/N."""
