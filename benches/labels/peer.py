"""ISONOISE on scikit-learn's decision tree, and that tree by itself."""

import csv
import itertools
import multiprocessing
import random
import sys

import numpy as np
import sklearn
from harness import THREADS, fastest, report
from sklearn.tree import DecisionTreeClassifier

D, N = 15, 20

# The peer is spared the checks that a careful user would switch off.
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def train(tests, fails):
    return DecisionTreeClassifier(random_state=0).fit(tests, fails, check_input=False)


def predict(tree, tests):
    return tree.predict(tests, check_input=False)


def mutate(values, rng):
    values = list(values)
    for at in rng.choices(range(len(values)), k=len(values)):
        for operator in rng.choices(range(12), k=rng.randint(1, 9)):
            x = values[at]
            if operator < 8:
                values[at] = x + (1, -1, 10, -10)[operator % 4]
            elif operator < 10:
                values[at] = x * 10 if operator == 8 else int(x / 10)
            else:
                reach = 2 * abs(x) if operator == 10 and x else 100
                values[at] = rng.randrange(-reach, reach)
    return values


def disagreement(row, rows, tests, fails, oracle, rng):
    mutants = [mutate(rows[row][:-1], rng) + mutate(rows[row][-1:], rng) for _ in range(N)]
    mutants = np.array(mutants, dtype=np.float32)
    others, labels, score = tests.copy(), fails.copy(), 0
    for mutant, label in zip(mutants, predict(oracle, mutants)):
        others[row], labels[row] = mutant, label
        score += predict(train(others, labels), tests[row : row + 1])[0] != fails[row]
    return score


def isonoise(suite):
    """The number of corrections and of questions."""
    rows = [[int(x) for x in (*test["inputs"].split(), test["output"])] for test in suite]
    tests = np.array(rows, dtype=np.float32)
    fails = np.array([test["given_label"] == "fail" for test in suite])
    rng, asked, found = random.Random(0), set(), 0
    while True:
        oracle = train(tests, fails)
        scores = [disagreement(r, rows, tests, fails, oracle, rng) for r in range(1, len(rows))]
        scores = np.array([0, *scores])
        expected = predict(train(tests[scores <= D], fails[scores <= D]), tests)
        for row in np.argsort(-scores, kind="stable")[: np.sum(scores > D)]:
            if row not in asked and (expected[row] or expected[row] != fails[row]):
                asked.add(row)
                if fails[row] != (suite[row]["true_label"] == "fail"):
                    fails[row] = not fails[row]
                    found += 1
                    break
        else:
            return found, len(asked)


def time_isonoise(path, stride):
    with open(path, newline="") as file:
        groups = itertools.groupby(csv.DictReader(file), lambda t: (t["subject"], t["noise"], t["run"]))
        suites = [list(tests) for _, tests in groups][:: int(stride)]
    with multiprocessing.Pool(THREADS) as pool:
        seconds, results = fastest(1, lambda: pool.map(isonoise, suites, chunksize=1))
    found, questions = map(sum, zip(*results))
    report(seconds=seconds, found=found, questions=questions)


def time_tree(path):
    seen, unseen = np.split(np.load(path), 2)
    features = np.asfortranarray(seen[:, 1:])
    seconds, tree = fastest(2, lambda: train(features, seen[:, 0]))
    report(seconds=seconds, accuracy=tree.score(unseen[:, 1:], unseen[:, 0]))


if __name__ == "__main__":
    {"isonoise": time_isonoise, "tree": time_tree}[sys.argv[1]](*sys.argv[2:])
