"""The kernels: in SVMs beside the MLG slides' table, and in models on a microcontroller."""

from .lab import ROOT, Lab
from .markdown import accuracy, number, section, table

SLIDE_SETS = ["MUTAG", "PTC", "ENZYMES", "PROTEINS", "NCI1", "NCI109"]
# From Kondor and Pan's slides on "The Multiscale Laplacian Graph Kernel": for each set
# above, the accuracy and its stated deviation. Two runs there timed out.
SLIDES = {
    "wl": "84.50 2.16, 59.97 1.60, 53.75 1.37, 75.43 1.95, 84.76 0.32, 85.12 0.29",
    "wl-edge": "82.94 2.33, 60.18 2.19, 52.00 0.72, 73.63 2.12, 84.65 0.25, 85.32 0.34",
    "shortest-path": "85.50 2.50, 59.53 1.71, 42.31 1.37, 75.61 0.45, 73.61 0.36, 73.23 0.26",
    "graphlet": "82.44 1.29, 55.88 0.31, 30.95 0.73, 71.63 0.33, 62.40 0.27, 62.35 0.28",
    "random-walk": "80.33 1.35, 59.85 0.95, 28.17 0.76, 71.67 0.78, , ",
    "mlg": "84.21 2.61, 63.62 4.69, 57.92 5.39, 76.14 1.95, 80.83 1.29, 81.30 0.80",
}

DEPLOYABLE = [
    "rooted-wl",
    "ego-match",
    "wl",
    "wl-oa",
    "wl-edge",
    "shortest-path",
    "graphlet",
    "random-walk",
    "propagation",
    "pyramid",
    "flg",
    "mlg",
    "wl mlg",
]


def mlg_slides(lab: Lab) -> str:
    scale = 500 * lab.search_size
    sizes = {
        name: max(round(scale / lab.size(name, "graphs")), 3) for name in SLIDE_SETS
    }
    rows = [["Most candidates", *map(str, sizes.values())]]
    for kernel, published in SLIDES.items():
        options = f"--classifier svm --kernel {kernel}"
        runs = [lab.cv(name, options, f"random:{sizes[name]}") for name in SLIDE_SETS]
        theirs = [" ± ".join(cell.split()) for cell in published.split(",")]
        rows.append([f"`{kernel}`", *map(accuracy, runs)])
        rows.append(["Slides", *(cell or "timed out" for cell in theirs)])
    return section(
        f"""`gknn cv --classifier svm --kernel KERNEL --search random:N`, above the figures of the
        slides, whose folds are not ours. N is {scale:,} over the number of graphs, and at
        least 3; a smaller grid is searched whole. NCI109 has the ten folds that `gknn cv`
        makes.""",
        table(["Kernel", *SLIDE_SETS], rows),
    )


def on_device(lab: Lab) -> str:
    graphs, rows = lab.graphs("MUTAG"), []
    for kernels in ["wl"] if lab.quick else DEPLOYABLE:
        options = " ".join(f"--kernel {kernel}" for kernel in kernels.split())
        model, trained = lab.train(graphs, options)
        board = lab.run([ROOT / "firmware-example/run", "m4", model, graphs])
        keys = ("mean_instructions", "ram_bytes", "code_bytes", "mismatches", "skipped")
        rows.append(
            [
                " and ".join(f"`{kernel}`" for kernel in kernels.split()),
                accuracy(lab.cv("MUTAG", options)),
                number(trained["model_bytes"]),
                *(number(board[key]) for key in keys),
            ]
        )
    header = ["Kernel", "Accuracy", "Model bytes", "Instructions", "RAM bytes"]
    return section(
        """On MUTAG, `gknn cv --kernel KERNEL` for the accuracy, and for the rest one model from
        `gknn train --kernel KERNEL` under `firmware-example/run m4`. Instructions are the mean
        per graph. RAM and code are the whole example firmware's. Mismatches are graphs whose
        scores differ from the host's in any bit; skipped graphs are past its capacity.""",
        table([*header, "Code bytes", "Mismatches", "Skipped"], rows),
    )
