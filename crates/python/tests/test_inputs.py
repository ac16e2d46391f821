import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.ensemble import ExtraTreesClassifier

import faultrank
from faultrank import inputs, stats

CLASSES = ["cat", "dog", "eel", "fox"]


@pytest.fixture
def sources(subject):
    return {
        "probabilities": subject.probabilities,
        "embeddings": subject.embeddings,
        "labels": subject.labels,
    }


def test_a_ranking_is_the_command_s(subject, sources, command):
    ranking = inputs.rank(**sources)
    line = "inputs rank --probabilities probabilities.npy --embeddings embeddings.npy --labels labels.npy"
    expected = command(line, **sources)
    assert ranking.columns == list(expected)
    np.testing.assert_array_equal(ranking["id"], expected["id"])
    np.testing.assert_allclose(ranking["score"], expected["score"], rtol=1e-12)
    assert stats.roc_auc(subject.wrong[ranking["id"]], ranking["score"]) > 0.9


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.from_pandas, pa.Table.from_pandas])
def test_frames_are_joined_by_id_and_class_name(subject, convert):
    ids = np.array([f"clip {row}" for row in range(len(subject.truth))])
    outputs = pd.DataFrame(subject.probabilities, columns=CLASSES).assign(id=ids)
    labels = pd.DataFrame({"id": ids[:600], "label": np.take(CLASSES, subject.truth[:600])})
    shuffled = labels.sample(frac=1, random_state=0).reset_index(drop=True)
    named = inputs.rank(probabilities=convert(outputs), labels=convert(shuffled))
    plain = inputs.rank(probabilities=subject.probabilities, labels=subject.labels)
    assert list(named["id"]) == list(ids[plain["id"]])
    assert set(named["predicted"]) == set(CLASSES)


def test_the_index_of_a_sampled_series_says_which_rows_it_labels(subject):
    sample = pd.Series(subject.truth, name="label").iloc[:600].sample(frac=1, random_state=0)
    by_index = inputs.rank(probabilities=pd.DataFrame(subject.probabilities), labels=sample)
    plain = inputs.rank(probabilities=subject.probabilities, labels=subject.labels)
    np.testing.assert_array_equal(by_index["id"], plain["id"])


def test_a_result_is_a_table_for_every_library(sources):
    ranking = inputs.rank(**sources, reasons=3)
    assert pl.DataFrame(ranking)["id"].to_list() == pa.table(ranking)["id"].to_pylist()
    assert list(ranking.to_pandas()["score"]) == list(ranking["score"])
    assert "890 more rows" in repr(ranking)
    assert ranking._repr_html_().startswith("<iframe sandbox")


def test_a_prioritiser_pickles_and_is_the_command_s_file(sources, command, tmp_path):
    ranking = inputs.rank(**sources)
    again = pickle.loads(pickle.dumps(ranking.prioritiser))
    np.testing.assert_array_equal(again.rank(**sources)["id"], ranking["id"])
    again.save(tmp_path / "saved.json")
    files = "--probabilities probabilities.npy --embeddings embeddings.npy --labels labels.npy"
    np.testing.assert_array_equal(
        command(f"inputs rank --model saved.json {files}", **sources)["id"], ranking["id"]
    )


def test_the_labelling_loop_finds_mistakes_and_covers_the_accuracy(subject):
    known = np.full(len(subject.truth), -1)
    sources = {"probabilities": subject.probabilities, "embeddings": subject.embeddings, "labels": known}
    plan = inputs.Plan()
    for _ in range(4):
        batch = inputs.next_batch(75, plan, **sources)["id"]
        assert (known[batch] == -1).all()
        known[batch] = subject.truth[batch]
        plan = pickle.loads(pickle.dumps(plan))
    accuracy = inputs.estimate(plan, **sources).interval("accuracy")
    assert accuracy.low < 1 - subject.wrong.mean() < accuracy.high
    assert subject.wrong[known >= 0].mean() > 1.5 * subject.wrong.mean()


def test_slices_find_the_corner_that_fails(subject):
    metadata = {"camera": np.where(subject.embeddings[:, 5] > 1, "night", "day")}
    found = inputs.slices(probabilities=subject.probabilities, labels=subject.labels, metadata=metadata)
    assert "night" in found.to_pandas().to_csv()


def test_any_classifier_can_be_the_learner(subject, sources):
    forest = ExtraTreesClassifier(30, random_state=0)
    ranking = inputs.rank(method=forest, **sources)
    assert stats.roc_auc(subject.wrong[ranking["id"]], ranking["score"]) > 0.85
    assert not hasattr(forest, "estimators_")
    compared = inputs.evaluate([forest, "random"], repeats=2, **sources | {"labels": subject.truth})
    assert list(compared["method"]) == ["ExtraTreesClassifier", "random"]


def test_a_learner_s_own_exception_comes_back_unchanged(sources):
    class Broken:
        def fit(self, features, targets):
            raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        inputs.rank(method=Broken(), **sources)


def test_errors_are_typed_and_say_where(subject, tmp_path):
    (tmp_path / "outputs.csv").write_text("id,cat,dog\na,0.5,0.5\nb,0.5,oops\n")
    with pytest.raises(faultrank.DataError) as caught:
        inputs.rank(probabilities=tmp_path / "outputs.csv")
    assert (caught.value.line, caught.value.column) == (3, "dog")
    with pytest.raises(faultrank.FileError):
        inputs.rank(probabilities=tmp_path / "absent.csv")
    with pytest.raises(faultrank.SettingError, match="vrank"):
        inputs.rank(probabilities=subject.probabilities, method="guess")
    with pytest.raises(faultrank.DataError, match="1500"):
        inputs.rank(probabilities=subject.probabilities, labels=subject.truth[:-1])


def test_notes_are_warnings_about_the_caller_s_line(subject):
    few = np.where(np.arange(len(subject.truth)) < 3, subject.truth, -1)
    with pytest.warns(faultrank.Note) as notes:
        ranking = inputs.rank(probabilities=subject.probabilities, labels=few)
    assert [str(note.message) for note in notes] == ranking.notes
    assert notes[0].filename == __file__


def test_every_way_to_leave_a_label_out_gives_one_ranking(subject):
    def ids(labels):
        return list(inputs.rank(probabilities=subject.probabilities, labels=labels)["id"])

    expected = ids(subject.labels)
    assert ids(np.ma.masked_array(subject.truth, subject.labels < 0)) == expected
    assert ids([None if label < 0 else label for label in subject.labels.tolist()]) == expected
    assert ids({row: subject.truth[row] for row in reversed(range(600))}) == expected
