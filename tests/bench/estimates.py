#!/usr/bin/env python3
"""Prints the errors of the estimates against the ladders' measured times, and draws their plot.

usage: estimates.py BUILD [PLOT.svg]

It needs no GPU. `warpwatch-rungs measure LADDER...` gives new rows for a times.csv.
"""

import csv
import itertools
import math
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

LADDERS = Path(__file__).parent / "estimates"
CARDS = ("H100", "H200")
COLOURS = {"tuning": "#9aa0a6", "classic": "#e08214", "held-out": "#2166ac"}
WORST_SHOWN = 12


class Rung(NamedTuple):
    group: str
    case: str
    variant: str
    size: str
    card: str
    measured: float
    estimated: float
    low: float
    high: float
    limit: str

    @property
    def error(self) -> float:
        return abs(self.estimated / self.measured - 1)


def estimate(build: Path, group: str, card: str) -> list[Rung]:
    with (LADDERS / group / "times.csv").open() as file:
        measured = {tuple(row[:3]): float(row[4]) for row in csv.reader(file) if row[3] == card}
    ladders = sorted((LADDERS / group).glob("*.lua"))
    output = subprocess.check_output(
        [build / "tests/warpwatch-rungs", card.lower(), *ladders],
        env={**os.environ, "PATH": f"{build}{os.pathsep}{os.environ['PATH']}"},
        text=True,
    )
    return [
        Rung(group, *row[:3], card, measured[tuple(row[:3])], *map(float, row[4:7]), row[7])
        for row in csv.reader(output.splitlines())
        if tuple(row[:3]) in measured
    ]


def share(truths: list[bool]) -> str:
    """Rounded down, so that a miss never reads as its target."""
    return f"{1000 * sum(truths) // len(truths) / 10}%"


def figures(rungs: list[Rung]) -> dict[str, str]:
    """A rung that was declined counts as wrong by all of its time."""
    pairs = [
        (slow, quick)
        for slow, quick in itertools.permutations(rungs, 2)
        if (slow.case, slow.size) == (quick.case, quick.size)
        and slow.measured >= 1.25 * quick.measured
    ]
    return {
        "Kernels": str(len(rungs)),
        "Median error": f"{median(r.error for r in rungs):.1%}",
        "The same above 10 µs": f"{median(r.error for r in rungs if r.measured > 10):.1%}",
        "Within 30%": share([r.error <= 0.3 for r in rungs]),
        "Right order": share([slow.estimated > quick.estimated for slow, quick in pairs]),
        "In the range": share([r.low <= r.measured <= r.high for r in rungs]),
        "Range, top over bottom": f"{median(r.high / r.low for r in rungs if r.low):.2f}",
    }


def print_table(rungs: list[Rung]) -> None:
    columns = {
        f"{group}, {card}": figures([r for r in rungs if (r.group, r.card) == (group, card)])
        for group in reversed(COLOURS)
        for card in CARDS
    }
    print("| |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in next(iter(columns.values())):
        print("|", name, "|", " | ".join(column[name] for column in columns.values()), "|")
    print()
    open_to_tuning = [r for r in rungs if r.group != "held-out"]
    for r in sorted(open_to_tuning, key=lambda r: -r.error)[:WORST_SHOWN]:
        print(*r[:5], f"measured {r.measured} µs, estimated {r.estimated} ({r.limit})")


def plot(rungs: list[Rung]) -> str:
    decades, side, margin = 5, 440, 64
    end = margin + side

    def x(us: float) -> int:
        return round(margin + side * (math.log10(us) + 0.2) / decades)

    def y(us: float) -> int:
        return end + margin // 4 - x(us)

    def text(at_x: int, at_y: int, words: str, more: str = 'text-anchor="middle"') -> str:
        return f'<text x="{at_x}" y="{at_y}" {more}>{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    least, most = 0.7, 50000
    for decade, name in enumerate(["1 µs", "10 µs", "100 µs", "1 ms", "10 ms"]):
        at = 10**decade
        lines = f"M{x(at)} {y(least)}V{y(most)}M{x(least)} {y(at)}H{x(most)}"
        parts.append(f'<path d="{lines}" stroke="#e4e4e4"/>')
        parts.append(text(x(at), y(least) + 18, name))
        parts.append(text(margin, y(at) + 4, name, 'text-anchor="end"'))
    for factor, dashes in (1, "none"), (0.7, "4"), (1.3, "4"):
        line = f"M{x(1)} {y(factor)}L{x(35000)} {y(35000 * factor)}"
        parts.append(f'<path d="{line}" stroke="#444" stroke-dasharray="{dashes}"/>')
    for row, (group, colour) in enumerate(COLOURS.items()):
        own = [r for r in rungs if r.group == group and r.estimated]
        dots = "".join(f"M{x(r.measured)} {y(r.estimated)}h0" for r in own)
        parts.append(
            f'<path d="{dots}" stroke="{colour}" stroke-width="4" stroke-linecap="round"/>'
        )
        parts.append(text(x(1.3), y(5000) + 18 * row, group, f'fill="{colour}"'))
    parts.append(text(x(200), y(least) + 38, "measured busy time; the dashed lines are 30% off"))
    parts.append(text(-y(200), 14, "estimated", 'text-anchor="middle" transform="rotate(-90)"'))
    style = f'width="{end + 8}" height="{end}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {style}>', *parts, "</svg>\n"])


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    rungs = [rung for group in COLOURS for card in CARDS for rung in estimate(build, group, card)]
    print_table(rungs)
    if len(sys.argv) == 3:
        Path(sys.argv[2]).write_text(plot(rungs))


if __name__ == "__main__":
    main()
