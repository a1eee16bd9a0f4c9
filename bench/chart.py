"""Draws each workload's speed against the fastest peer as a bar, on a logarithmic scale."""

from collections.abc import Sequence
from html import escape
from math import log2

from bench.measure import Result

ROW, TOP, WIDTH, EVEN, DOUBLING = 22, 50, 820, 370, 62
SCALE = (0.5, 1, 2, 4, 8, 16, 32, 64)
WIN, LOSS, INK = "#2f7d5b", "#c2452d", "#333"


def place(speed: float) -> float:
    return round(EVEN + DOUBLING * log2(speed), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def bar(result: Result, top: int) -> list[str]:
    title = text(10, top + 13, result.title)
    if result.speed is None:
        return [title, text(EVEN + 6, top + 13, f"{result.rival} runs out of memory")]
    left, right = sorted([EVEN, place(min(max(result.speed, SCALE[0]), SCALE[-1]))])
    colour = WIN if result.speed >= 1 else LOSS
    return [
        title,
        f'<rect x="{left}" y="{top + 2}" width="{right - left:.1f}" height="14" fill="{colour}"/>',
        text(right + 6, top + 13, f"{result.speed:.1f}x"),
    ]


def svg(results: Sequence[Result]) -> str:
    height = TOP + ROW * len(results) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        text(10, 18, "Times as fast as the fastest peer"),
    ]
    for speed in SCALE:
        parts.append(f'<path d="M{place(speed)} {TOP - 4}V{height - 8}" stroke="#ddd"/>')
        parts.append(text(place(speed), TOP - 9, f"{speed:g}x", "middle"))
    for number, result in enumerate(results):
        parts += bar(result, TOP + ROW * number)
    return "\n".join([*parts, "</svg>\n"])
