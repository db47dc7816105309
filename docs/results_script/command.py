"""The command line, and the rewriting of the page's generated parts."""

import argparse
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import default_preset, gknn_paper, kernels
from .lab import ROOT, Lab

SECTIONS: dict[str, tuple[str, Callable[[Lab], str]]] = {
    "default": ("The default preset", default_preset.benchmarks),
    "motifs": ("Motifs", default_preset.motifs),
    "stages": ("What each stage adds", default_preset.stages),
    "budgets": ("Smaller chips", default_preset.budgets),
    "applications": ("Molecules and drawings", default_preset.applications),
    "kernels": ("Kernels on a Cortex-M4", kernels.on_device),
    "table1": ("GKNN paper: accuracy", gknn_paper.accuracy),
    "table2": ("GKNN paper: time", gknn_paper.times),
    "table3": ("GKNN paper: size of the search", gknn_paper.search_trend),
    "ablation": ("GKNN paper: ablation", gknn_paper.ablation),
    "frozen": ("Learned against frozen masks", gknn_paper.frozen),
    "mlg": ("MLG slides: kernel SVMs", kernels.mlg_slides),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Regenerate docs/results.md.")
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds tu/, splits/ and molecules/")
    add("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    add("--gknn", type=Path, help="the program; by default it is built")
    add("--work", type=Path, default=ROOT / "target/results", help="the run cache")
    add("--redo", action="store_true", help="repeat these sections' cached runs")
    add("--search-size", type=int, default=18, help="candidates on MUTAG (18)")
    add("--search-layers", action="store_true", help="search 1 to 3 layers, not 1")
    add("--quick", action="store_true", help="a trial on MUTAG; leaves docs/ alone")
    options = parser.parse_intermixed_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section `{name}`; there are {', '.join(SECTIONS)}")
    for folder in ("tu", "splits/gknn", "molecules"):
        if not (options.data / folder).is_dir():
            parser.error(f"{options.data} lacks {folder}/; see docs/results.md")
    if options.search_size < 1:
        parser.error("--search-size must be at least 1")
    return options


def replace_section(page: Path, name: str, body: str) -> None:
    """Put `body` between the section's marks, and leave the rest of the page alone."""
    text = page.read_text(encoding="utf-8") if page.exists() else "# Results\n"
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    block = f"{begin}\n{body.strip()}\n{end}"
    text, found = re.subn(f"{begin}.*?{end}", lambda _: block, text, flags=re.DOTALL)
    if not found:
        text += f"\n## {SECTIONS[name][0]}\n\n{block}\n"
    draft = page.with_suffix(f".{name}.tmp")
    draft.write_text(text, encoding="utf-8")
    draft.replace(page)


def main() -> int:
    options = parse()
    if options.gknn is None:
        build = ["cargo", "build", "--release", "--workspace", "--bin", "gknn"]
        subprocess.run(build, cwd=ROOT, check=True)
    work = options.work.resolve() / ("quick" if options.quick else "full")
    lab = Lab(
        program=(options.gknn or ROOT / "target/release/gknn").resolve(),
        data=options.data.resolve(),
        work=work,
        docs=work if options.quick else ROOT / "docs",
        search_size=options.search_size,
        search_layers=options.search_layers,
        quick=options.quick,
        redo=options.redo,
    )
    page = lab.docs / "results.md"
    flags = ["--search-size", str(lab.search_size)]
    flags += ["--search-layers"] * lab.search_layers + ["--quick"] * lab.quick
    try:
        for name in options.sections or SECTIONS:
            body = SECTIONS[name][1](lab)
            command = shlex.join(["python3", "docs/results.py", "DATA", name, *flags])
            credit = f"<!-- Made by `{command}` with {lab.version}. -->"
            replace_section(page, name, f"{credit}\n\n{body}")
    except KeyboardInterrupt:
        print("stopped; the same command resumes", file=sys.stderr)
        return 130
    print(f"wrote {page} in {lab.cpu_seconds:.0f} CPU seconds", file=sys.stderr)
    if lab.is_stale:
        print("some cached runs are from another build; see --redo", file=sys.stderr)
    for failure in lab.failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if lab.failures else 0
