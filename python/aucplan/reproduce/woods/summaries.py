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
            rows.append({**keys, **counts.drop(columns="gain").sum(), "gain": counts.gain.mean()})
    return pd.DataFrame(rows).rename(columns={"gain": "mean_gain"})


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
    """How finely each dial divides the range of sensitivity, over both runs."""
    return pd.DataFrame(
        {
            "training": training,
            "method": method,
            "mean_auc": group[f"{method}_auc"].mean(),
            "median_points": group[f"{method}_points"].median(),
            "fewest_points": group[f"{method}_points"].min(),
            "median_gap": group[f"{method}_gap"].median(),
            "widest_gap": group[f"{method}_gap"].max(),
        }
        for training, group in networks.groupby("training")
        for method in ("bias", "threshold", "log_odds")
    )
