import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

import faultrank
from faultrank import explain, rankers
from faultrank.estimators import BoostingClassifier, ForestClassifier, LogisticClassifier


@parametrize_with_checks([BoostingClassifier(trees=20), ForestClassifier(trees=10), LogisticClassifier()])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_training_and_scoring_are_the_command_s(examples, command, tmp_path):
    features, target = examples
    table = pd.DataFrame(features, columns=list("abcd"))
    table.assign(failed=target).to_parquet(tmp_path / "table.parquet")
    command("model train table.parquet --target failed --out model.json")
    model = rankers.train(table, target)
    np.testing.assert_array_equal(model.score(table), rankers.load(tmp_path / "model.json").score(table))
    np.testing.assert_array_equal(model.score(table[list("dcba")]), model.score(features))


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda array: array[::2], lambda array: array[::-1]])
def test_an_array_s_layout_does_not_matter(examples, layout):
    model = rankers.train(*examples)
    rows = layout(examples[0])
    np.testing.assert_array_equal(model.score(rows), model.score(np.ascontiguousarray(rows)))


def test_other_tools_models_score_and_pickle_as_they_do(examples):
    features, target = examples
    table = pd.DataFrame(features[:, :2], columns=["a", "b"])
    table["os"] = pd.Categorical(np.where(features[:, 2] > 0, "linux", "mac"))
    light = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1).fit(table, target)
    model = pickle.loads(pickle.dumps(rankers.loads(light.booster_.model_to_string())))
    np.testing.assert_allclose(model.probability(table), light.predict_proba(table)[:, 1], atol=1e-12)

    classes = target + (features[:, 3] > 1)
    extreme = xgboost.XGBClassifier(n_estimators=10).fit(features, classes)
    model = rankers.loads(extreme.get_booster().save_raw("ubj"))
    np.testing.assert_allclose(model.probability(features), extreme.predict_proba(features), atol=1e-5)


def test_a_pickle_holds_the_versioned_format(examples):
    model = rankers.train(*examples, trees=5)
    assert b'"version":' in pickle.dumps(model)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).score(examples[0]), model.score(examples[0])
    )


def test_shapley_values_are_lightgbm_s_and_convert_to_shap(examples):
    features, target = examples
    booster = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1).fit(features, target).booster_
    converted = explain.shap(rankers.loads(booster.model_to_string()), features[:50]).to_shap()
    expected = booster.predict(features[:50], pred_contrib=True)
    np.testing.assert_allclose(converted.values, expected[:, :-1], atol=1e-9)
    np.testing.assert_allclose(converted.base_values, expected[:, -1], atol=1e-9)
    np.testing.assert_array_equal(converted.data, features[:50])


@pytest.mark.parametrize("method", [explain.shap, explain.break_down])
def test_any_ranker_can_be_explained(examples, method):
    features = examples[0][:40]
    line = LinearRegression().fit(features, features @ [1, -2, 0, 3])
    expected = (features - features.mean(axis=0)) * [1, -2, 0, 3]
    np.testing.assert_allclose(method(line, features).values, expected, atol=1e-9)


def test_a_missing_column_is_named(examples):
    table = pd.DataFrame(examples[0], columns=list("abcd"))
    with pytest.raises(faultrank.DataError, match="`c`"):
        rankers.train(table, examples[1]).score(table.drop(columns="c"))


def test_an_estimator_never_learns_from_a_frame_s_index(examples):
    table = pd.DataFrame(examples[0], columns=list("abcd"), index=pd.Index(examples[1], name="leak"))
    assert BoostingClassifier(trees=2).fit(table, examples[1]).model_.feature_names == list("abcd")


@pytest.mark.parametrize("rows", [200, 170_000])
def test_a_frame_of_doubles_is_matched_by_name(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((rows, 3)), columns=["a", "b", "c"])
    frame.loc[::7, "a"] = np.nan
    model = rankers.train(frame[:200], (frame["b"][:200] > 0.5).to_numpy())
    assert model.feature_names == ["a", "b", "c"]
    by_position = model.score(frame.to_numpy())
    assert np.array_equal(model.score(frame[["c", "a", "b"]]), by_position)
    # With an index of its own, a frame goes through pandas' own export.
    assert np.array_equal(model.score(frame.set_axis(np.arange(rows)[::-1])), by_position)
