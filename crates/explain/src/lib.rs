//! Additive explanations of rankings: Break Down, exact SHAP, contrasts and counterfactuals.
