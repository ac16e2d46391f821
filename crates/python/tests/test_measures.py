import numpy as np
import pytest
import scipy.special
import scipy.stats
from sklearn import metrics

import faultrank
from faultrank import stats, uncertainty


def test_order_measures_are_scikit_learn_s(examples):
    features, faults = examples
    scores = features[:, 0].round(1)
    assert stats.roc_auc(faults, scores) == pytest.approx(metrics.roc_auc_score(faults, scores))
    exact = features[:, 0]
    assert stats.average_precision(faults, exact) == pytest.approx(
        metrics.average_precision_score(faults, exact)
    )
    assert stats.ndcg(faults, scores, 50) == pytest.approx(metrics.ndcg_score([faults], [scores], k=50))


def test_apfd_takes_lists_and_is_undefined_without_a_fault():
    # The faults are first and third of four: 1 - (1 + 3) / (4 * 2) + 1 / 8.
    assert stats.apfd([1, 0, 1, 0], [4, 3, 2, 1]) == 0.625
    with pytest.raises(faultrank.UndefinedError):
        stats.apfd([0, 0], [1, 2])
    with pytest.raises(faultrank.DataError):
        stats.apfd([0.3, 0.9], [1, 0])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (stats.paired_t_test, scipy.stats.ttest_rel),
        (stats.wilcoxon, scipy.stats.wilcoxon),
        (stats.mann_whitney, scipy.stats.mannwhitneyu),
    ],
)
def test_p_values_are_scipy_s(examples, ours, theirs):
    a, b = examples[0][:8, 0], examples[0][:8, 1] + 1
    assert ours(a, b).p_value == pytest.approx(theirs(a, b).pvalue)


def test_uncertainty_follows_the_formulas(subject):
    probabilities = subject.probabilities
    np.testing.assert_allclose(uncertainty.deep_gini(probabilities), 1 - (probabilities**2).sum(axis=1))
    entropy = scipy.stats.entropy(probabilities, axis=1)
    np.testing.assert_allclose(uncertainty.entropy(np.log(probabilities) + 7, logits=True), entropy)
    passes = probabilities.reshape(3, 500, 4)
    expected = scipy.stats.entropy(passes.mean(axis=0), axis=1) - entropy.reshape(3, 500).mean(axis=0)
    np.testing.assert_allclose(uncertainty.mutual_information(passes), expected, atol=1e-12)
