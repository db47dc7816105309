"""Tables and their cells. A figure that a failed run did not give is NaN."""

import math
import textwrap
from collections.abc import Iterable, Sequence

from .lab import Run


def number(value: float, form: str = ",.0f") -> str:
    return "no result" if math.isnan(value) else format(value, form)


def percent(fraction: float) -> str:
    return number(100 * fraction, ".1f")


def accuracy(run: Run) -> str:
    """The mean accuracy in percent, with its standard error."""
    error = f" ± {percent(run['stderr'])}" if run.result else ""
    return percent(run["accuracy"]) + error


def standard_error(values: Sequence[float]) -> float:
    if len(values) < 2:
        return math.nan
    mean = sum(values) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / (len(values) - 1)
    return math.sqrt(variance / len(values))


def gain(run: Run, baseline: Run) -> str:
    """The mean gain in points over the same folds, with its standard error."""
    folds = zip(run.result.get("folds", []), baseline.result.get("folds", []))
    gains = [100 * (ours["accuracy"] - base["accuracy"]) for ours, base in folds]
    if not gains:
        return number(math.nan)
    return f"{sum(gains) / len(gains):+.1f} ± {standard_error(gains):.1f}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def section(method: str, *parts: str) -> str:
    """A paragraph on the method, and then tables and plots."""
    words = " ".join(method.split())
    return "\n\n".join([textwrap.fill(words, 100, break_on_hyphens=False), *parts])
