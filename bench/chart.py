#!/usr/bin/env python3
"""Draws docs/performance.svg from the tables of docs/performance.md, so that the two cannot differ."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/performance.md"
COLOURS = {"gfx900": "#0b6aa8", "gfx1100": "#d9730d"}
LEFT, TOP, ROW, PANEL, GAP = 130, 64, 20, 220, 30
LAST_ROW = "geometric mean"

Table = dict[str, dict[str, str]]  # by kernel, then by column


@dataclass
class Panel:
    title: str
    column: str
    ticks: dict[float, str]  # Seawall's figure over llc's, on a logarithmic scale


NEAR_ONE = {0.4: "0.4", 0.6: "0.6", 1.0: "1", 1.5: "1.5", 2.5: "2.5"}
PANELS = [
    Panel(
        "Compile time", "compile ms", {1 / 256: "1/256", 1 / 64: "1/64", 1 / 16: "1/16", 1 / 4: "1/4", 1: "1"}
    ),
    Panel("Executed instructions", "executed", NEAR_ONE),
    Panel("Estimated cycles", "est. cycles", NEAR_ONE),
]


def read_table(target: str) -> Table:
    text = PAGE.read_text().partition(f"### {target}\n\n")[2].partition("\n\n")[0]
    heading, _, *rows, _ = (re.split(r"\s*\|\s*", line)[1:-1] for line in text.splitlines())
    return {row[0]: dict(zip(heading, row, strict=True)) for row in rows}


def label(x: float, y: float, text: str, anchor: str = "middle", is_bold: bool = False) -> str:
    weight = ' font-weight="bold"' if is_bold else ""
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{weight}>{text}</text>'


def mark(x: float, y: float, target: str) -> str:
    """A disc and a ring, which can be told apart without colour and when they coincide."""
    colour = COLOURS[target]
    look = f'r="3" fill="{colour}"' if target == "gfx900" else f'r="5" fill="none" stroke="{colour}"'
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" {look}/>'


def draw_panel(panel: Panel, left: int, tables: dict[str, Table], kernels: list[str]) -> list[str]:
    def place(ratio: float) -> float:
        return left + PANEL * math.log(ratio / min(panel.ticks), max(panel.ticks) / min(panel.ticks))

    bottom = TOP + ROW * len(kernels)
    parts = [label(left + PANEL / 2, TOP - 10, panel.title, is_bold=True)]
    for ratio, text in panel.ticks.items():
        stroke = "#333" if ratio == 1 else "#ccc"
        parts.append(f'<path d="M{place(ratio):.0f} {TOP}V{bottom}" stroke="{stroke}"/>')
        parts.append(label(place(ratio), bottom + 15, text))
    for target, table in tables.items():
        for row, kernel in enumerate(kernels):
            ours, theirs = map(float, table[kernel][panel.column].split("/"))
            parts.append(mark(place(ours / theirs), TOP + ROW * (row + 0.5), target))
    return parts


def draw(tables: dict[str, Table]) -> str:
    kernels = list(tables["gfx900"])
    width, height = LEFT + len(PANELS) * (PANEL + GAP), TOP + ROW * len(kernels) + 28
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif"'
        f' font-size="12" stroke-width="1.5"><rect width="{width}" height="{height}" fill="#fff"/>',
        label(LEFT, 22, "Seawall over llc 19. Left of the dark line is better.", "start"),
    ]
    for number, target in enumerate(tables):
        x = width - 190 + 90 * number
        parts += [mark(x, 18, target), label(x + 10, 22, target, "start")]
    for row, kernel in enumerate(kernels):
        if row % 2:
            parts.append(f'<rect y="{TOP + ROW * row}" width="{width}" height="{ROW}" fill="#f3f3f3"/>')
        parts.append(label(LEFT - 12, TOP + ROW * row + 14, kernel, "end", kernel == LAST_ROW))
    for number, panel in enumerate(PANELS):
        parts += draw_panel(panel, LEFT + number * (PANEL + GAP), tables, kernels)
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    PAGE.with_suffix(".svg").write_text(draw({target: read_table(target) for target in COLOURS}))
