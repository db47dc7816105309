"""Compares `gknn cv --classifier svm` with scikit-learn, on generated graphs.

Usage: python tests/peers/check_svm.py GKNN

Both get the same Gram matrices and folds. GKNN is the program.
"""

import csv
import io
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.svm import SVC

COSTS = [0.1, 1, 10, 100, 1000]


def gknn(*arguments: object) -> str:
    done = subprocess.run(
        [sys.argv[1], *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_trees(path: Path, classes: np.ndarray) -> None:
    """Random trees in the GIN format, in which each class favors one label."""
    draw, lines = random.Random(1), [str(len(classes))]
    for graph_class in classes:
        neighbors: list[list[int]] = [[] for _ in range(draw.randint(8, 16))]
        for node in range(1, len(neighbors)):
            parent = draw.randrange(node)
            neighbors[node].append(parent)
            neighbors[parent].append(node)
        lines.append(f"{len(neighbors)} {graph_class}")
        for others in neighbors:
            label = graph_class if draw.random() < 0.2 else draw.randrange(4)
            lines.append(" ".join(map(str, [label, len(others), *others])))
    path.write_text("\n".join(lines) + "\n")


def check(folder: Path, sizes: list[int], kernels: list[str]) -> None:
    data, splits, predictions = (folder / name for name in ("g.txt", "f.json", "p.csv"))
    classes = np.repeat(range(len(sizes)), sizes)
    write_trees(data, classes)
    folds = []
    for rest, test in StratifiedKFold(4).split(classes, classes):
        parts = train_test_split(rest, stratify=classes[rest], random_state=0)
        folds.append([sorted(map(int, part)) for part in (*parts, test)])
    splits.write_text(json.dumps(folds))

    matrices = (gknn("gram", data, "--kernel", spec, "--normalize") for spec in kernels)
    gram = np.sum(
        [np.loadtxt(io.StringIO(text), delimiter=",") for text in matrices], 0
    )
    options = [f"--kernel={spec}" for spec in kernels]
    options += [f"--splits={splits}", f"--predictions={predictions}", "--json"]
    result = json.loads(gknn("cv", data, "--classifier=svm", *options))
    rows = list(csv.DictReader(predictions.read_text().splitlines()))

    is_skewed = 5 * min(sizes) < max(sizes)
    merit = metrics.balanced_accuracy_score if is_skewed else metrics.accuracy_score
    differing, widest = 0, 0.0
    for (training, validation, test), fold in zip(folds, result["folds"], strict=True):
        weights = "balanced" if is_skewed else None
        machines = {
            cost: SVC(kernel="precomputed", C=cost, class_weight=weights).fit(
                gram[np.ix_(training, training)], classes[training]
            )
            for cost in COSTS
        }
        known = gram[np.ix_(validation, training)]
        merits = {
            cost: merit(classes[validation], machine.predict(known))
            for cost, machine in machines.items()
        }
        if fold["c"] < 100:
            del merits[1000]
        assert merits[fold["c"]] >= max(merits.values()) - 1e-9, (fold["c"], merits)

        machine, unknown = machines[fold["c"]], gram[np.ix_(test, training)]
        truth, ours = classes[test], [int(rows[index]["class"]) for index in test]
        differing += int((machine.predict(unknown) != ours).sum())
        expected = {
            "accuracy": metrics.accuracy_score(truth, ours),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, ours),
        }
        assert fold["confusion"] == metrics.confusion_matrix(truth, ours).tolist()
        if len(sizes) == 2:
            scores = np.array([float(rows[index]["score"]) for index in test])
            widest = max(widest, abs(scores - machine.decision_function(unknown)).max())
            expected["roc_auc"] = metrics.roc_auc_score(truth, scores)
            expected["pr_auc"] = metrics.average_precision_score(truth, scores)
        for key, value in expected.items():
            assert abs(fold[key] - value) < 1e-9, (key, fold[key], value)

    # Both solvers stop within 0.001 of the optimum, so a graph on the boundary may differ.
    print(f"{sizes} {kernels}: {differing} classes differ, scores by {widest:.4f}")
    assert differing <= 1 and widest < 0.02


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary), [220, 180], ["wl:h=2"])
        check(Path(temporary), [360, 40], ["wl:h=1"])
        check(Path(temporary), [90, 80, 70, 60], ["wl:h=1", "rooted-wl:h=2"])
