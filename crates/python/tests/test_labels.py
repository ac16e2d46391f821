import pickle

import numpy as np
import pandas as pd
import pytest

from faultrank import labels


@pytest.fixture
def noisy(subject):
    return np.where(np.arange(len(subject.truth)) % 20 == 0, (subject.truth + 1) % 4, subject.truth)


def test_suspects_are_the_command_s(subject, noisy, command):
    audit = labels.find(embeddings=subject.embeddings, labels=noisy)
    expected = command("labels find --embeddings e.npy --labels y.npy", e=subject.embeddings, y=noisy)
    np.testing.assert_array_equal(audit["id"], expected["id"])
    assert np.mean(audit["id"][:50] % 20 == 0) > 0.8


def test_a_review_mends_labels_and_can_be_resumed(subject, noisy):
    audit = labels.find(embeddings=subject.embeddings, labels=noisy)
    review = audit.review(budget=120)
    while question := review.next_question():
        review.answer(question.row, subject.truth[question.row])
    assert np.sum(review.corrected() != subject.truth) < 25
    np.testing.assert_array_equal(audit.review(resume=review.to_json()).corrected(), review.corrected())
    assert "<html" in review.answers().to_html()


@pytest.fixture
def suite():
    """A program that fails above 20, whose test of 5 is labelled wrong."""
    values = [30, *range(1, 30)]
    verdicts = ["fail" if value > 20 or value == 5 else "pass" for value in values]
    return pd.DataFrame({"x": values, "output": [2 * value for value in values], "label": verdicts})


def test_a_suite_s_wrong_label_ranks_first(suite, command, tmp_path):
    suite.to_csv(tmp_path / "suite.csv", index=False)
    ranking = labels.rank(suite)
    np.testing.assert_allclose(ranking["score"], command("labels rank suite.csv")["score"], rtol=1e-12)
    assert ranking["row"][0] == 5


def test_a_check_survives_pickling_between_questions(suite):
    check = labels.check(suite)
    while question := check.next_question():
        check.answer(question.row, "fail" if question.inputs[0] > 20 else "pass")
        check = pickle.loads(pickle.dumps(check))
    assert check.corrected() == ["fail" if value > 20 else "pass" for value in suite["x"]]
