"""The default preset: beside an SVM, stage by stage, in less memory, and on other data."""

import json
from itertools import combinations
from pathlib import Path

from . import plots
from .gknn_paper import ACCURACY, PAPER
from .lab import TABLE_1_SETS, Lab, Run
from .markdown import accuracy, gain, number, percent, section, table

WL_OA = "--classifier svm --kernel wl-oa"
PAPER_MOTIF = f"{PAPER} --masks 8 --activation sigmoid"
AREAS = ("roc_auc", "pr_auc")
STAGE_SETS = ["NCI1", "PROTEINS", "ENZYMES"]
STAGES = {
    "Teacher": "--without teacher",
    "Kernel choice": "--without kernel-choice",
    "Mask edits": "--freeze-masks",
}


def lattice(width: int, nodes: int) -> plots.Edges:
    across = [(a, a + 1) for a in range(nodes) if (a + 1) % width]
    return across + [(a, a + width) for a in range(nodes - width)]


MOTIFS: dict[str, plots.Edges] = {
    "ring": [(a, (a + 1) % 6) for a in range(6)],
    "wheel": [(a, b) for a in range(5) for b in ((a + 1) % 5, 5)],
    "grid": lattice(3, 9),
    "ladder": lattice(4, 8),
    "cliques": [*combinations(range(4), 2), *combinations(range(4, 8), 2), (3, 4)],
}


def benchmarks(lab: Lab) -> str:
    names = [*TABLE_1_SETS, "ENZYMES"]
    runs = {name: (lab.cv(name), lab.cv(name, WL_OA, "grid")) for name in names}
    rows = []
    for name, (ours, svm) in runs.items():
        paper = f"{ACCURACY[name][0]:.1f}" if name in ACCURACY else ""
        size = number(ours["model_bytes"])
        rows.append([name, accuracy(ours), accuracy(svm), paper, size])
    means = [
        percent(sum(runs[name][side]["accuracy"] for name in TABLE_1_SETS) / 5)
        for side in (0, 1)
    ]
    paper = f"{sum(mean for mean, _ in ACCURACY.values()) / 5:.1f}"
    rows.insert(5, ["Mean of those five", *means, paper, ""])
    return section(
        f"""`gknn cv` with no options, beside `gknn cv {WL_OA} --search grid` and the GKNN
        paper's Table 1. PROTEINS and ENZYMES use node labels only.""",
        table(["Dataset", "Default", "WL-OA SVM", "Paper", "Model bytes"], rows),
    )


def motif_sets(lab: Lab, motif: str) -> tuple[Path, Path, Run]:
    """A training set, a test set from another seed, and the SVM's score on them."""
    size = 40 if lab.quick else 2000
    training, test = Path(f"{motif}-0"), Path(f"{motif}-1")
    for seed, folder in enumerate((training, test)):
        lab.output("synth", motif, "-o", folder, f"--graphs={size}", f"--seed={seed}")
    # The SVM only cross-validates, so the two sets become one with a single fold.
    both, fold = Path(f"{motif}.jsonl"), Path("motif-fold.json")
    lines = lab.output("convert", training) + lab.output("convert", test)
    (lab.work / both).write_text(lines, encoding="utf-8")
    parts = [list(range(size)), [], list(range(size, 2 * size))]
    (lab.work / fold).write_text(json.dumps([parts]), encoding="utf-8")
    return training, test, lab.cv_on(both, ["--splits", fold], WL_OA, "grid")


def strongest_mask(lab: Lab, model: str, graphs: Path) -> plots.Drawing | None:
    masks = lab.gknn("explain", model, graphs, "--graph", "1").result.get("masks", [])
    for_motif = [mask for mask in masks if mask["class"] == "1"]
    mask = max(for_motif or masks, key=lambda mask: mask["loss_rise"], default=None)
    return (mask["edges"], mask["root"]) if mask else None


def motifs(lab: Lab) -> str:
    drawings: dict[str, list[plots.Drawing | None]] = {
        "Motif": [(edges, None) for edges in MOTIFS.values()]
    }
    rows = []
    for motif in MOTIFS:
        training, test, svm = motif_sets(lab, motif)
        cells = []
        for title, options in [("Default", ""), ("Paper preset", PAPER_MOTIF)]:
            model, _ = lab.train(training, options)
            cells.append(percent(lab.gknn("eval", model, test)["accuracy"]))
            drawings.setdefault(title, []).append(strongest_mask(lab, model, training))
        rows.append([motif, *cells, percent(svm["accuracy"])])
    caption = "Each motif above the strongest mask of each preset"
    return section(
        f"""Appendix A.6 of the GKNN paper. Each classifier trains on `gknn synth MOTIF` and is
        scored on `--seed 1`, because the graphs of one set come in pairs. The paper preset
        is `{PAPER_MOTIF}`. The strongest mask is the one whose removal raises the loss most,
        of those that speak for the motif's class if any do. A root is orange.""",
        table(["Motif", "Default", "Paper preset", "WL-OA SVM"], rows),
        lab.figure("motifs", caption, plots.graph_grid(list(MOTIFS), drawings)),
    )


def stages(lab: Lab) -> str:
    rows = [
        [stage, f"`{option}`"]
        + [gain(lab.cv(name), lab.cv(name, option)) for name in STAGE_SETS]
        for stage, option in STAGES.items()
    ]
    return section(
        """The default's gain in points over the same run without one stage.""",
        table(["Stage", "Left out by", *STAGE_SETS], rows),
    )


def budgets(lab: Lab) -> str:
    rows = []
    for options in ("--flash 8K", "--flash 4K --ram 4K"):
        run = lab.cv("NCI1", options)
        folds = run.result.get("folds", [])
        sizes = [
            number(max((fold[key] for fold in folds), default=run[key]))
            for key in ("model_bytes", "scratch_bytes")
        ]
        rows.append([f"`{options}`", accuracy(run), gain(run, lab.cv("NCI1")), *sizes])
    header = ["Options", "Accuracy", "Against default", "Model bytes", "Scratch bytes"]
    return section(
        "`gknn cv` on NCI1 under a budget. The sizes are the largest of the ten folds.",
        table(header, rows),
    )


def applications(lab: Lab) -> str:
    def molecules(file: str) -> Path:
        return lab.data / "molecules" / file

    def five_folds(file: str, target: str) -> Run:
        return lab.cv_on(molecules(file), ["--folds", "5"], f"--target {target}")

    target = "--target SOL_classification"
    model, trained = lab.train(molecules("solubility.train.sdf"), target)
    tested = lab.gknn("eval", model, molecules("solubility.test.sdf"))
    tested.result["model_bytes"] = trained["model_bytes"]
    runs = [("Solubility", "its test file", tested)]
    runs.append(("Letter-med", "10 folds", lab.cv("Letter-med")))
    if not lab.quick:
        _, hiv = lab.train(molecules("HIV.csv"), "--target HIV_active")
        runs += [
            ("BBBP", "5 folds", five_folds("BBBP.csv", "p_np")),
            ("BACE", "5 folds", five_folds("bace.csv", "Class")),
            ("HIV", "the validation tenth", hiv),
        ]
    rows = [
        [name, protocol, percent(run["accuracy"]), percent(run["balanced_accuracy"])]
        + [number(run[key], ".3f") if key in run.result else "" for key in AREAS]
        + [number(run["model_bytes"])]
        for name, protocol, run in runs
    ]
    header = ["Dataset", "Scored on", "Accuracy", "Balanced", "ROC-AUC", "PR-AUC"]
    return section(
        """The default preset. Folds are random and stratified, not by scaffold, so these figures
        do not compare with MoleculeNet's. PR-AUC is for the rarer class. HIV's validation
        tenth also guides its training, so it is not an independent test.""",
        table([*header, "Model bytes"], rows),
    )
