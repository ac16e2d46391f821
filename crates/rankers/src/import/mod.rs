//! Models trained by LightGBM and XGBoost.
