"""Explains rows with Woodelf, for `peer.py`."""

import lightgbm
import numpy as np
import pandas as pd
from harness import fastest
from woodelf.explainer import WoodelfExplainer


def explain(model: lightgbm.Booster, rows: np.ndarray, background: np.ndarray) -> tuple[float, np.ndarray]:
    """Seconds and SHAP values. Without background rows, they are path-dependent."""
    names = model.feature_name()
    explained = pd.DataFrame(rows, columns=names)
    usual = pd.DataFrame(background, columns=names) if len(background) else None
    seconds, amounts = fastest(
        2, lambda: WoodelfExplainer(model, usual).shap_values(explained, verbose=False)
    )
    return seconds, amounts
