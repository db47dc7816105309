"""Bar charts and small graphs, as SVG."""

import math
from collections.abc import Sequence
from html import escape

BLUE, ORANGE, GRAY = "#3b6ea8", "#d9822b", "#555"

Edges = Sequence[Sequence[int]]
# A connected graph, and its root if it has one.
Drawing = tuple[Edges, int | None]
# A label, a mean, its standard error, and whether the bar is the baseline.
Bar = tuple[str, float, float, bool]


def document(width: float, height: float, parts: Sequence[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"',
            f' width="{width}" font-family="sans-serif" font-size="12">',
            f'<rect width="{width}" height="{height}" fill="white"/>',
            *parts,
            "</svg>",
        ]
    )


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f"<text {place}>{escape(words)}</text>"


def line(
    x1: float, y1: float, x2: float, y2: float, color: str = GRAY, width: float = 1
) -> str:
    stroke = f'stroke="{color}" stroke-width="{width:.1f}"'
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" {stroke}/>'


def bar_panels(panels: dict[str, list[Bar]]) -> str:
    """Accuracies from 50 to 100 percent, in rows of three panels."""
    width, height, plot_width, plot_height = 320, 220, 270, 150
    parts = []
    for index, (title, bars) in enumerate(panels.items()):
        left, top = index % 3 * width + 44, index // 3 * height + 30

        def y(fraction: float, top: int = top) -> float:
            return top + plot_height * (2 - 2 * min(max(fraction, 0.5), 1))

        parts.append(text(left + plot_width / 2, top - 12, title))
        for tick in range(50, 101, 10):
            level = y(tick / 100)
            parts.append(line(left, level, left + plot_width, level, "#ddd"))
            parts.append(text(left - 4, level + 4, f"{tick}%", "end"))
        step = plot_width / len(bars)
        for place, (label, mean, error, is_baseline) in enumerate(bars):
            x = left + (place + 0.5) * step
            parts.append(
                text(x, y(0) + 16 + 12 * (place % 2) * (len(label) > 7), label)
            )
            if not math.isnan(mean):
                color = ORANGE if is_baseline else BLUE
                parts += [
                    line(x, y(0), x, y(mean), color, 0.7 * step),
                    line(x, y(mean - error), x, y(mean + error), "black"),
                    text(x, y(mean + error) - 4, f"{100 * mean:.1f}"),
                ]
    return document(3 * width, math.ceil(len(panels) / 3) * height, parts)


def layout(nodes: int, edges: Edges) -> list[complex]:
    """Points in the unit disk whose distances are near those in the graph."""
    everyone = range(nodes)
    apart = [[0 if a == b else nodes for b in everyone] for a in everyone]
    for a, b in edges:
        apart[a][b] = apart[b][a] = 1
    for via in everyone:
        for a in everyone:
            for b in everyone:
                apart[a][b] = min(apart[a][b], apart[a][via] + apart[via][b])
    pairs = [(a, b) for a in everyone for b in range(a)]

    def settle(turn: float) -> list[complex]:
        points = [complex(math.cos(turn * a), math.sin(turn * a)) for a in everyone]
        for sweep in range(100):
            for a, b in pairs:
                gap = points[a] - points[b] or 0.01
                rate = min(1, 4 * 0.94**sweep / apart[a][b] ** 2) / 2
                move = rate * gap * (1 - apart[a][b] / abs(gap))
                points[a], points[b] = points[a] - move, points[b] + move
        return points

    def stress(points: list[complex]) -> float:
        return sum(
            (abs(points[a] - points[b]) / apart[a][b] - 1) ** 2 for a, b in pairs
        )

    points = min((settle(turn) for turn in (0.7, 1.3, 1.9, 2.4)), key=stress)
    center = sum(points) / nodes
    radius = max(abs(point - center) for point in points) or 1
    return [(point - center) / radius for point in points]


def graph_grid(columns: Sequence[str], rows: dict[str, list[Drawing | None]]) -> str:
    """Connected graphs, each with its root if it has one."""
    cell, left, top = 140, 110, 24
    parts = [
        text(left + (column + 0.5) * cell, 18, name)
        for column, name in enumerate(columns)
    ]
    for row, (title, graphs) in enumerate(rows.items()):
        parts.append(text(8, top + (row + 0.5) * cell, title, "start"))
        for column, graph in enumerate(graphs):
            if graph is None:
                continue
            edges, root = graph
            nodes = 1 + max((max(edge) for edge in edges), default=0)
            center = complex(left + (column + 0.5) * cell, top + (row + 0.5) * cell)
            at = [center + 0.4 * cell * point for point in layout(nodes, edges)]
            parts += [
                line(at[a].real, at[a].imag, at[b].real, at[b].imag) for a, b in edges
            ]
            parts += [
                f'<circle cx="{point.real:.1f}" cy="{point.imag:.1f}" r="5"'
                f' fill="{ORANGE if node == root else BLUE}"/>'
                for node, point in enumerate(at)
            ]
    return document(left + len(columns) * cell, top + len(rows) * cell, parts)
