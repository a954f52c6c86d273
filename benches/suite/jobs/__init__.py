"""Everything that users call, small and large."""

from . import estimators, scores, sweeps, workflows

JOBS = [job for module in (sweeps, estimators, scores, workflows) for job in module.jobs()]
