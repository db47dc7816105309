"""Measures gknn on a dataset and on many copies of it, and prints a Markdown table.

    cargo build --release
    python tests/peers/scaling.py DATA

DATA holds tu/NCI1, tu/IMDB-BINARY and molecules/HIV.csv. Times are the CPU seconds of the whole
process on two threads, and memory is its peak.
"""

import argparse
import tempfile
from pathlib import Path

from benchmark import HERE, Usage, measure

# Early stopping would end the two runs after different numbers of epochs.
PRESETS = ["--preset default", "--preset paper --patience 0 --epochs 50"]


def row(title: str, copies: int, once: Usage, many: Usage) -> str:
    return (
        f"| {title} | {once.seconds:.1f} | {once.megabytes:.0f} | {copies} "
        f"| {many.seconds / once.seconds:.1f} | {many.megabytes / once.megabytes:.1f} |"
    )


def repeat(path: Path, header: str, body: str, copies: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines([header, *[body] * copies])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gknn", default=HERE.parents[1] / "target/release/gknn")
    arguments = parser.parse_args()

    def gknn(*words: object) -> Usage:
        return measure([*map(str, [arguments.gknn, *words]), "--threads", "2"])

    print("| Work | Seconds | MB | Copies | Times the seconds | Times the memory |")
    print("| --- |" + " ---: |" * 5)
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        for name in ("NCI1", "IMDB-BINARY"):
            lines = gknn("convert", arguments.data / "tu" / name).output
            for preset in PRESETS:
                once, many = (
                    gknn(
                        "train",
                        repeat(data, "", lines, n),
                        "-o",
                        model,
                        *preset.split(),
                    )
                    for n in (1, 10)
                )
                print(row(f"`train {preset}`, {name}", 10, once, many), flush=True)

        molecules = arguments.data / "molecules/HIV.csv"
        trained = gknn("train", molecules, "--target", "HIV_active", "-o", model)
        print(
            f"| `train`, HIV | {trained.seconds:.1f} | {trained.megabytes:.0f} | | | |"
        )
        header, rows = molecules.read_text(encoding="utf-8").split("\n", 1)
        once, many = (
            gknn("predict", model, repeat(data, f"{header}\n", f"{rows}\n", n))
            for n in (1, 25)
        )
        print(row("`predict`, HIV", 25, once, many))


if __name__ == "__main__":
    main()
