"""The experiments of "Graph Kernel Neural Networks" (Cosmo et al.), with --preset paper."""

import math
import random
from pathlib import Path
from typing import Any

from . import markdown, plots
from .lab import TABLE_1_SETS, Lab, Run, read_journal
from .markdown import number, percent, section, table

PAPER = "--preset paper"

# Table 1: mean accuracy and standard error.
ACCURACY = {
    "MUTAG": (85.73, 2.70),
    "PTC": (58.39, 3.40),
    "NCI1": (71.52, 1.12),
    "PROTEINS": (74.48, 1.10),
    "IMDB-BINARY": (69.70, 2.20),
}
# Table 2: hours per training, seconds per epoch and seconds per test graph.
TIMES = {
    "MUTAG": (1.43, 6.58, 0.11),
    "PTC": (2.78, 22.61, 0.08),
    "NCI1": (21.35, 217.35, 0.04),
    "PROTEINS": (12.27, 71.82, 0.10),
    "IMDB-BINARY": (6.65, 35.46, 0.11),
}
# Table 3: MUTAG's accuracy by the number of candidates.
TREND = {5: "84.72 ± 0.66", 10: "85.15 ± 0.61", 20: "85.08 ± 0.64", 30: "84.81 ± 0.52"}
DRAWS = 30

# Each axis of the ablation: its option, the baseline's value, and the values tried.
ABLATION = {
    "Nodes per mask": ("--mask-nodes", "6", "2 4 6 8"),
    "Masks": ("--masks", "16", "2 8 16 32"),
    "Kernel": ("--kernel", "wl", "wl wl-oa graphlet propagation pyramid"),
    "Radius": ("--radius", "3", "1 2 3 4"),
    "Layers": ("--layers", "1", "1 2 3"),
    "JSD weight": ("--jsd-weight", "1e-4", "0 1e-4 1e-2 1"),
}


def grid_size(lab: Lab) -> int:
    return 54 if lab.search_layers else 18


def search_options(lab: Lab) -> str:
    return PAPER if lab.search_layers else f"{PAPER} --layers 1"


def candidates(lab: Lab, name: str) -> int:
    """Training time grows with the nodes, so this gives each set about equal time."""
    share = lab.size("MUTAG", "nodes") / lab.size(name, "nodes")
    return min(max(round(lab.search_size * share), 3), lab.search_size, grid_size(lab))


def search(lab: Lab, name: str) -> Run:
    return lab.cv(name, search_options(lab), f"random:{candidates(lab, name)}")


def accuracy(lab: Lab) -> str:
    rows = []
    for name in TABLE_1_SETS:
        run, (mean, error) = search(lab, name), ACCURACY[name]
        gap = number((100 * run["accuracy"] - mean) / error, "+.1f")
        ours = [str(candidates(lab, name)), markdown.accuracy(run)]
        rows.append([name, *ours, f"{mean:.2f} ± {error:.2f}", gap])
    return section(
        f"""Table 1 of the paper, with `gknn cv {search_options(lab)} --search random:N`.
        The paper tried all 54 points of its grid, with one to three layers. Here N of
        {grid_size(lab)} points are drawn: {lab.search_size} times MUTAG's share of the
        set's node count, and at least 3. The gap is in the paper's standard errors.""",
        table(["Dataset", "N", "Accuracy", "Paper", "Gap"], rows),
    )


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text(encoding="utf-8").splitlines() if info.exists() else []
    names = (line.split(":")[1] for line in lines if line.startswith("model name"))
    return next(names, "an unnamed processor").strip()


def times(lab: Lab) -> str:
    rows = []
    for name in TABLE_1_SETS:
        run, (hours, epoch, graph) = search(lab, name), TIMES[name]
        model, _ = lab.train(lab.graphs(name), f"{PAPER} --patience 3")
        test = lab.gknn("eval", model, lab.graphs(name))
        ours = [
            number(run.cpu_seconds / (run.trainings or math.nan), ".2f"),
            number(1000 * run.cpu_seconds / (run.epochs or math.nan), ".2f"),
            number(1000 * test.cpu_seconds / test["graphs"], ".3f"),
        ]
        theirs = [number(3600 * hours), number(1000 * epoch), number(1000 * graph)]
        rows.append([name, *(cell for pair in zip(ours, theirs) for cell in pair)])
    header = ["Dataset", "Training, s", "Paper", "Epoch, ms", "Paper"]
    return section(
        f"""Table 2 of the paper. Ours is the CPU time of the whole process on {processor()}:
        the search above divided by its trainings and by their epochs, and `gknn eval` of
        the one-layer baseline divided by the graphs. The paper's is on one core of a Xeon
        E5-4627 v3, as a mean over its whole grid, so the machines and the models differ.""",
        table([*header, "Test graph, ms", "Paper"], rows),
    )


def share_right(verdicts: dict[str, Any]) -> float:
    graphs = verdicts["graphs"]
    return sum(graph["truth"] == graph["class"] for graph in graphs) / len(graphs)


def search_trend(lab: Lab) -> str:
    search(lab, "MUTAG")
    # For each candidate and fold: its rank on validation as gknn has it, and its test score.
    runs: dict[str, dict[int, tuple[float, float, float]]] = {}
    for run in read_journal(lab.journal(lab.graphs("MUTAG"), search_options(lab))):
        runs.setdefault(run["candidate"], {})[run["fold"]] = (
            -share_right(run["validation"]),
            run["validation_loss"],
            share_right(run["test"]),
        )
    folds = max(map(len, runs.values()), default=0)
    names = sorted(name for name in runs if len(runs[name]) == folds)

    def score(drawn: list[str]) -> float:
        entries = ([runs[name][fold] for name in drawn] for fold in range(folds))
        return sum(min(fold, key=lambda run: run[:2])[2] for fold in entries) / folds

    rows, draw = [], random.Random(0)
    for size in (size for size in (1, 2, *TREND) if size < len(names)):
        scores = [score(draw.sample(names, size)) for _ in range(DRAWS)]
        error = percent(markdown.standard_error(scores))
        ours = f"{percent(sum(scores) / DRAWS)} ± {error}"
        rows.append([str(size), ours, TREND.get(size, "")])
    if names:
        whole = f"{ACCURACY['MUTAG'][0]} (54)"
        rows.append([f"All {len(names)}", percent(score(names)), whole])
    return section(
        f"""Table 3 of the paper, on MUTAG. Each row draws candidates {DRAWS} times from the
        runs of the search above, lets validation choose among them in each fold, and gives
        the mean test accuracy with its standard error over the draws.""",
        table(["Candidates", "Accuracy", "Paper"], rows),
    )


def ablation(lab: Lab) -> str:
    panels: dict[str, list[plots.Bar]] = {}
    for title, (option, baseline, values) in ABLATION.items():
        for value in values.split():
            is_baseline = value == baseline
            run = lab.cv("MUTAG", PAPER if is_baseline else f"{PAPER} {option} {value}")
            bar = (value, run["accuracy"], run["stderr"], is_baseline)
            panels.setdefault(title, []).append(bar)
    caption = "Accuracy on MUTAG as each option of the paper's baseline varies"
    return section(
        f"""After Figure 2 of the paper: `gknn cv {PAPER}` on MUTAG, changing one option at
        a time. The baseline is orange, and the lines span one standard error each way.""",
        lab.figure("ablation", caption, plots.bar_panels(panels)),
    )


def frozen(lab: Lab) -> str:
    fixed = lab.cv("NCI1", f"{PAPER} --freeze-masks")
    rows = [
        [
            "Frozen at their random starts",
            "`--freeze-masks`",
            markdown.accuracy(fixed),
            "",
        ]
    ]
    for masks, option in [
        ("Edited by the letter of the paper", "--trial-graphs 32"),
        ("Edited on many graphs", ""),
    ]:
        run = lab.cv("NCI1", f"{PAPER} {option}")
        cells = [markdown.accuracy(run), markdown.gain(run, fixed)]
        rows.append([masks, f"`{option}`" if option else "None", *cells])
    return section(
        f"""`gknn cv {PAPER}` on NCI1. [Training](training.md#one-departure-how-an-edit-is-judged)
        says how the two ways of editing differ.""",
        table(["Masks", "Option", "Accuracy", "Gain"], rows),
    )
