"""Compares faultrank with the tools on random models: `differential.py PROGRAM [MODELS [FIRST_SEED]]`.

Each model scores and explains its own CSV and Parquet file. It must equal its tool, or be refused for a
cause that the message names. Where the message names an option, it must equal its tool with that.
"""

import io
import subprocess
import sys
import tempfile
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from frames import random_frame
from harness import report
from trainers import Trained, train_lightgbm, train_xgboost

# XGBoost computes in single precision.
TOLERANCE = {"LightGBM": 1e-9, "XGBoost": 2e-5}
# Words of a message, and the cause that they name.
CAUSES = {
    "linear trees": "linear trees",
    "vector leaves": "vector leaves",
    "spaces around a cell": "categories that differ only in spaces",
    "this row is empty": "a CSV row with no values and no id",
    "empty text": "an empty category in CSV",
}


class RefusedError(Exception):
    """faultrank exited with this message."""


@dataclass
class Trial:
    seed: int
    tool: str
    outcome: str = "equal"
    score_error: float = 0.0
    shap_error: float = 0.0


def run(command: str, model: Trained, table: Path, options: list[str]) -> pd.DataFrame:
    words = [sys.argv[1], "model", command, str(model.file), str(table), *model.options, *options]
    done = subprocess.run([*words, "--threads=1"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RefusedError(done.stderr)
    return pd.read_csv(io.StringIO(done.stdout), float_precision="round_trip").drop(columns="id")


def error(found: np.ndarray, expected: np.ndarray) -> float:
    if found.size != expected.size or not np.isfinite(found).all():
        return 1e9
    return float(np.abs(found.reshape(expected.shape) - expected).max() / max(1, np.abs(expected).max()))


def compare(trial: Trial, model: Trained, table: Path, options: list[str]) -> None:
    scores = run("score", model, table, options).to_numpy()
    trial.score_error = max(trial.score_error, error(scores, model.scores))
    if model.probabilities is not None:
        found = run("score", model, table, [*options, "--probability"]).drop(columns="score", errors="ignore")
        trial.score_error = max(trial.score_error, error(found.to_numpy(), model.probabilities))
    if model.shap is not None:
        parts = run("explain", model, table, options).drop(columns="class", errors="ignore")
        baseline_last = np.roll(parts.to_numpy(), -1, axis=1)
        trial.shap_error = max(trial.shap_error, error(baseline_last, model.shap))


def compare_files(trial: Trial, model: Trained, frame: pd.DataFrame, options: list[str]) -> None:
    folder = model.file.parent
    # Parquet has no column of mixed types, so those are saved as text.
    mixed = [name for name in frame.select_dtypes("category") if frame[name].cat.categories.dtype == object]
    frame.assign(**{name: frame[name].cat.rename_categories(str) for name in mixed}).to_parquet(
        folder / "rows.parquet"
    )
    frame.to_csv(folder / "rows.csv", index=trial.seed % 3 == 0)
    for table in ["rows.parquet", "rows.csv"]:
        compare(trial, model, folder / table, options)


def outcome(trial: Trial, model: Trained, frame: pd.DataFrame, options: list[str]) -> str:
    """Compares, and if a refusal names an option, does as it says and compares again."""
    try:
        compare_files(trial, model, frame, options)
        return "equal, with the option that a refusal named" if options else "equal"
    except RefusedError as refusal:
        message = str(refusal)
    categorical = list(frame.select_dtypes("category"))
    if not options and "--category-columns" in message:
        return outcome(trial, model, frame, [f"--category-columns={name}" for name in categorical])
    if not options and "--category-positions" in message:
        codes = {name: frame[name].cat.codes.where(frame[name].notna()) for name in categorical}
        return outcome(trial, model, frame.assign(**codes), ["--category-positions"])
    for words, cause in CAUSES.items():
        if words in message:
            return f"refused: {cause}"
    print(f"seed {trial.seed}: {message}", file=sys.stderr)
    return "WRONG: an unexpected refusal"


def try_seed(seed: int, folder: Path) -> Trial:
    random = np.random.default_rng(seed)
    tool, version, train = [
        ("LightGBM", lightgbm.__version__, train_lightgbm),
        ("XGBoost", xgboost.__version__, train_xgboost),
    ][seed % 2]
    frame = random_frame(random, tool)
    model = train(random, frame, folder)
    trial = Trial(seed, f"{tool} {version}")
    trial.outcome = outcome(trial, model, frame, [])
    if max(trial.score_error, trial.shap_error) > TOLERANCE[tool]:
        trial.outcome = "WRONG: different values"
    return trial


def main() -> None:
    warnings.simplefilter("ignore")
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 300
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    with tempfile.TemporaryDirectory() as folder:
        report(trials=[asdict(try_seed(seed, Path(folder))) for seed in range(first, first + count)])


if __name__ == "__main__":
    main()
