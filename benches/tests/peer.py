"""The paper's pipeline in Python: `peer.py TABLE BUILD`."""

import sys

import dalex
import lightgbm
import pandas
from harness import THREADS, fastest, report


def angel(path, build):
    def order():
        runs = pandas.read_csv(path)
        features = runs.columns.difference(["Build", "Test", "Verdict", "Duration"], sort=False)
        past = runs[runs.Build < int(build)].assign(passed=lambda rows: rows.Verdict == 0)
        past = past.sort_values(["Build", "passed", "Duration"])
        builds = past.Build.unique()
        train = past[past.Build.isin(builds[: int(0.8 * len(builds))])]
        by_build = train.groupby("Build")
        labels = by_build.cumcount(ascending=False) + 1
        model = lightgbm.LGBMRanker(label_gain=list(range(labels.max() + 1)), n_jobs=THREADS, verbose=-1)
        model.fit(train[features], labels, group=by_build.size())
        tests = runs[runs.Build == int(build)][features]
        return model, tests.iloc[(-model.predict(tests)).argsort()]

    seconds, (model, tests) = fastest(3, order)
    explainer = dalex.Explainer(model, tests, verbose=False)
    rows = [tests.iloc[[row]] for row in range(len(tests))]
    explain, _ = fastest(1, lambda: [explainer.predict_parts(row, type="break_down") for row in rows])
    report(order=seconds, explain=explain)


angel(*sys.argv[1:])
