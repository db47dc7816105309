"""Times GraKeL and gknn side by side, on one thread each, and prints a Markdown table.

    pip install grakel==0.1.11 'numpy<2' networkx
    cargo build --release
    python tests/peers/benchmark.py DATA [wl] [mlg] [epoch] [epoch2]

DATA holds the TU folders NCI1 and MUTAG, itself or in `tu`. Times are CPU seconds, user and
system. gknn's are those of the whole process, with reading the data and writing the result;
GraKeL's cover only its kernel calls (see grakel_seconds.py). Memory is each process's peak.
"""

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)


@dataclass(frozen=True)
class Work:
    """One piece of work, as each program is asked for it."""

    title: str
    dataset: str
    command: str
    options: str
    peer_work: str
    # How many times over GraKeL would do its work.
    peer_repeats: int = 1


@dataclass(frozen=True)
class Usage:
    """What a process used, and what it printed."""

    seconds: float
    megabytes: float
    output: str


PAPER = "--preset paper --patience 0"
WORKS = {
    "wl": Work(
        "WL Gram matrix, h = 5", "NCI1", "gram", "--kernel wl:h=5 --normalize", "wl"
    ),
    "mlg": Work(
        "Low-rank MLG Gram matrix",
        "MUTAG",
        "gram",
        "--kernel mlg:radii=1/2/4,eta=0.01,gamma=0.01 --normalize",
        "mlg",
    ),
    "epoch": Work("An epoch", "NCI1", "train", f"{PAPER} --epochs 300", "epoch"),
    "epoch2": Work(
        "An epoch with two layers",
        "NCI1",
        "train",
        f"{PAPER} --layers 2 --epochs 50",
        "epoch",
        peer_repeats=2,
    ),
}


def measure(command: list[str]) -> Usage:
    """Runs a command, and ends the benchmark with its message if it fails."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            command, stdout=output, stderr=errors, env=os.environ | ONE_THREAD
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Usage(usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, output.read())


@functools.cache
def grakel(work: str, folder: Path) -> Usage:
    return measure([sys.executable, str(HERE / "grakel_seconds.py"), work, str(folder)])


def gknn(program: Path, work: Work, folder: Path) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "K.npy" if work.command == "gram" else "model.gknn")
        command = [str(program), work.command, str(folder), *work.options.split()]
        return measure([*command, "--threads", "1", "--json", "-o", str(result)])


def row(program: Path, work: Work, folder: Path) -> str:
    ours, peer = gknn(program, work, folder), grakel(work.peer_work, folder)
    seconds = ours.seconds / json.loads(ours.output).get("epochs", 1)
    peer_seconds = float(peer.output) * work.peer_repeats
    return (
        f"| {work.title} | {work.dataset} | {peer_seconds:.3g} | {seconds:.3g} "
        f"| {peer_seconds / seconds:,.0f} | {peer.megabytes:,.0f} | {ours.megabytes:,.0f} "
        f"| {peer.megabytes / ours.megabytes:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("works", nargs="*", help="all of them, by default")
    default_program = HERE.parents[1] / "target/release/gknn"
    parser.add_argument(
        "--gknn", type=Path, default=default_program, help="the program"
    )
    arguments = parser.parse_args()
    data = arguments.data / "tu" if (arguments.data / "tu").is_dir() else arguments.data
    names = arguments.works or list(WORKS)
    for name in names:
        if name not in WORKS:
            parser.error(f"unknown work {name}; the works are {', '.join(WORKS)}")
        if not (data / WORKS[name].dataset).is_dir():
            parser.error(f"{data} has no TU folder {WORKS[name].dataset}")
    if not arguments.gknn.is_file():
        parser.error(f"{arguments.gknn} is missing; run `cargo build --release`")

    print(
        "| Work | Data | GraKeL, s | gknn, s | Times faster "
        "| GraKeL, MB | gknn, MB | Times smaller |"
    )
    print("| --- | --- |" + " ---: |" * 6)
    for work in map(WORKS.__getitem__, names):
        print(row(arguments.gknn.resolve(), work, data / work.dataset), flush=True)


if __name__ == "__main__":
    main()
