"""The paper's tables, from the row of results that each network has."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .experiment import RIVALS

SIGNIFICANCE = 0.05
# Areas that agree to the six places that the paper prints are equivalent.
_EQUIVALENT = 5e-7


def winners(networks: pd.DataFrame, rival: str) -> pd.DataFrame:
    """For each network, whether bias scaling or its rival has the greater area."""
    gain = networks.bias_auc - networks[f"{rival}_auc"]
    is_significant = networks[f"{rival}_p"] < SIGNIFICANCE
    wins, losses = gain > _EQUIVALENT, gain < -_EQUIVALENT
    return pd.DataFrame(
        {
            "bias_better": wins,
            "bias_significant": wins & is_significant,
            "rival_better": losses,
            "rival_significant": losses & is_significant,
            "equivalent": ~wins & ~losses,
            "gain": gain,
        }
    )


def tally(networks: pd.DataFrame, run: int) -> pd.DataFrame:
    """Table II for the first run and Table IV for the second, against each rival."""
    networks = networks[networks.run == run]
    rows = []
    for rival in RIVALS:
        for (training, layers), group in networks.groupby(["training", "layers"]):
            counts = winners(group, rival)
            keys = {"rival": rival, "training": training, "layers": layers}
            gains = counts.pop("gain")
            rows.append({**keys, **counts.sum(), "median_gain": gains.median()})
    return pd.DataFrame(rows)


def best_networks(networks: pd.DataFrame) -> pd.DataFrame:
    """Table III: for each data set, the network and method that gave the greatest area."""
    best = networks[(networks.run == 1) & networks.selected]
    counts = winners(best, "threshold")
    areas = ["bias", *RIVALS, "linear_bayes", "quadratic_bayes", "optimal"]
    return best[["training", "data_set", "cases", "topology", "layers"]].assign(
        layers_significant=best.layers_p < SIGNIFICANCE,
        best_method=np.select([counts.bias_better, counts.rival_better], ["Bias", "Thresh"], "Tie"),
        method_significant=counts.bias_significant | counts.rival_significant,
        **{f"{area}_auc": best[f"{area}_auc"] for area in areas},
    )


def operating_points(networks: pd.DataFrame) -> pd.DataFrame:
    """Each dial's area less the log-odds threshold's, and its spread of points, over both runs."""
    rows = []
    for training, group in networks.groupby("training"):
        for method in ("bias", "shift", "threshold", "log_odds"):
            gains = group[f"{method}_auc"] - group.log_odds_auc
            points, gaps = group[f"{method}_points"], group[f"{method}_gap"]
            rows.append(
                {"training": training, "method": method}
                | {
                    "median_gain": gains.median(),
                    "least_gain": gains.min(),
                    "most_gain": gains.max(),
                }
                | {"median_points": points.median(), "fewest_points": points.min()}
                | {"median_gap": gaps.median(), "widest_gap": gaps.max()}
            )
    return pd.DataFrame(rows)
