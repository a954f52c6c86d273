"""The AUC at other training sizes: the pilot's own level, and the gain of populations like it.

`evidence` reduces the table to sets of z statistics, `population` draws effects that would
give them, `rules` says how much of those a classifier learns from N cases, `paths` joins that to
the measured `level`, and `forecaster` reads off the best guess and its limits.
"""

from .forecaster import Forecaster
from .level import Level
from .paths import Paths
from .population import Populations
from .rules import rules_of

__all__ = ["METHOD", "Forecaster", "Level", "Paths", "Populations", "rules_of"]

METHOD = (
    "The AUC at other training sizes was forecast by aucplan's own method, which has been checked "
    "by simulation but not peer reviewed. It draws Gaussian populations, with sparse and diffuse "
    "effects, from their posterior given the pilot's principal components, single features and "
    "second-order terms, and adds to the held-out AUC what each classifier would gain on them, on "
    "the probit scale. The best guess and the lower limit allow that there may be no signal at "
    "all; the upper limit assumes that there is some, even if the pilot is too small to show it. "
    "The 95% intervals are for the mean over training sets of that size."
)
