"""Runs gknn on the benchmark sets, and keeps each finished run so that none is repeated."""

import hashlib
import json
import math
import os
import resource
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# Each set's graphs and published folds. Those of MUTAG and PTC number the graphs as the
# GKNN authors' own files do, which is not the TU order.
SETS = {
    "MUTAG": ("splits/gknn/MUTAG.txt", "MUTAG"),
    "PTC": ("splits/gknn/PTC.txt", "PTC"),
    "NCI1": ("tu/NCI1", "NCI1"),
    "PROTEINS": ("tu/PROTEINS", "PROTEINS"),
    "IMDB-BINARY": ("tu/IMDB-BINARY", "IMDBBINARY"),
    "ENZYMES": ("tu/ENZYMES", "ENZYMES"),
    "NCI109": ("tu/NCI109", None),
    "Letter-med": ("tu/Letter-med", None),
}
TABLE_1_SETS = ["MUTAG", "PTC", "NCI1", "PROTEINS", "IMDB-BINARY"]

Argument = str | Path


@dataclass
class Run:
    """What a command printed, which is nothing if it failed, and what it cost."""

    result: dict[str, Any]
    cpu_seconds: float
    # The trainings that this command added to its journal, and their epochs in all.
    trainings: int = 0
    epochs: int = 0

    def __getitem__(self, key: str) -> float:
        """A figure, or NaN if there is none."""
        return float(self.result.get(key, math.nan))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def read_journal(folder: Path) -> list[dict[str, Any]]:
    """The successful runs in a `--journal` folder, each with its fold and candidate."""
    runs = []
    for path in sorted(folder.glob("runs-*.jsonl")):
        # The first line names the experiment, and the last is empty or cut short.
        for line in path.read_text(encoding="utf-8").split("\n")[1:-1]:
            run = json.loads(line)
            if measured := run.pop("result").get("Ok"):
                runs.append(run | measured)
    return runs


@dataclass
class Lab:
    program: Path
    data: Path
    work: Path
    docs: Path
    search_size: int
    search_layers: bool
    quick: bool
    redo: bool
    cpu_seconds: float = 0.0
    is_stale: bool = False
    failures: list[str] = field(default_factory=list)
    seen: dict[str, Run] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        self.version = self.output("--version").strip()
        self.build = digest(self.program.read_bytes())

    def output(self, *arguments: Argument) -> str:
        """The output of a quick gknn command, which is not cached."""
        command = [self.program, *arguments]
        return subprocess.check_output(command, text=True, cwd=self.work)

    def describe(self, command: list[Argument]) -> str:
        """A command, in words that do not depend on where anything is kept."""
        text = shlex.join(map(str, command))
        for path, name in [(self.program, "gknn"), (self.data, "DATA"), (ROOT, ".")]:
            text = text.replace(str(path), name)
        return text

    def run(self, command: list[Argument], journal: Path | None = None) -> Run:
        """Run a command that prints JSON in the work folder, unless it has been run."""
        name = self.describe(command)
        cache = self.work / f"{digest(name.encode())}.json"
        if name not in self.seen and cache.exists() and not self.redo:
            stored = json.loads(cache.read_text(encoding="utf-8"))
            self.is_stale |= stored["build"] != self.build
            self.seen[name] = Run(**stored["run"])
        if name not in self.seen:
            run = self.seen[name] = self.execute(name, command, journal)
            if run.result:
                stored = {"command": name, "build": self.build, "run": vars(run)}
                draft = cache.with_suffix(".tmp")
                draft.write_text(json.dumps(stored), encoding="utf-8")
                draft.replace(cache)
        return self.seen[name]

    def execute(self, name: str, command: list[Argument], journal: Path | None) -> Run:
        print(name, file=sys.stderr)
        if journal and self.redo and journal.exists():
            shutil.rmtree(journal)
        before = read_journal(journal) if journal else []
        start = children_cpu_seconds()
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            cwd=self.work,
            env=os.environ | {"GKNN": str(self.program)},
            check=False,
        )
        run = Run({}, children_cpu_seconds() - start)
        self.cpu_seconds += run.cpu_seconds
        print(f"    {run.cpu_seconds:.1f} CPU seconds", file=sys.stderr)
        if done.returncode != 0:
            cause = "\n    ".join(done.stderr.splitlines()[-2:])
            self.failures.append(f"{name}\n    {cause}")
            print(f"    {cause}", file=sys.stderr)
            return run
        run.result = json.loads(done.stdout)
        after = read_journal(journal) if journal else []
        run.trainings = len(after) - len(before)
        for sign, trainings in [(1, after), (-1, before)]:
            run.epochs += sign * sum(each["epochs"] or 0 for each in trainings)
        return run

    def gknn(self, *arguments: Argument) -> Run:
        return self.run([self.program, *arguments, "--json"])

    def graphs(self, name: str) -> Path:
        """A set's graphs. In a quick trial, MUTAG stands in for every set."""
        return self.data / SETS["MUTAG" if self.quick else name][0]

    def size(self, name: str, key: str) -> int:
        """The number of a set's `graphs` or `nodes`."""
        return int(self.gknn("inspect", self.graphs(name))[key])

    def options(self, options: str) -> list[str]:
        is_shortened = self.quick and "svm" not in options
        return options.split() + ["--epochs", "2"] * is_shortened

    def folds(self, name: str) -> list[Argument]:
        """A set's published folds, or else the ten that gknn makes."""
        if self.quick:
            return ["--folds", "2"]
        stem = SETS[name][1]
        file = self.data / f"splits/gknn/{stem}_folds_10.txt"
        return ["--splits", file] if stem else []

    def journal(self, graphs: Path, options: str) -> Path:
        """One journal serves every size of one search."""
        name = self.describe([graphs, options])
        return self.work / f"journal-{digest(name.encode())}"

    def cv(self, name: str, options: str = "", search: str | None = None) -> Run:
        return self.cv_on(self.graphs(name), self.folds(name), options, search)

    def cv_on(
        self,
        graphs: Path,
        folds: list[Argument],
        options: str = "",
        search: str | None = None,
    ) -> Run:
        journal = self.journal(graphs, options)
        command = [self.program, "cv", graphs, *folds, *self.options(options)]
        command += ["--search", search] if search else []
        return self.run([*command, "--journal", journal.name, "--json"], journal)

    def train(self, graphs: Path, options: str = "") -> tuple[str, Run]:
        """The name of the model file in the work folder, and the run that made it."""
        model = f"{digest(self.describe([graphs, options]).encode())}.gknn"
        return model, self.gknn("train", graphs, *self.options(options), "-o", model)

    def figure(self, name: str, caption: str, svg: str) -> str:
        """Save a plot, and give the Markdown that shows it."""
        path = self.docs / "results" / f"{name}.svg"
        path.parent.mkdir(exist_ok=True)
        credit = f"<!-- Made by docs/results.py with {self.version}. -->"
        path.write_text(f"{credit}\n{svg}\n", encoding="utf-8")
        return f"![{caption}](results/{name}.svg)"
