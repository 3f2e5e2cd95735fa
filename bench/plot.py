"""Small line charts side by side, as one SVG picture."""

from collections.abc import Mapping, Sequence
from html import escape

COLOURS = ("#0969da", "#cf6a00")
GREY = "#7d8590"  # Legible on a light page and on a dark one.
COLUMNS, WIDTH, HEIGHT = 4, 220, 150
LEFT, TOP, RIGHT, BOTTOM, LEGEND = 46, 24, 12, 24, 26

Chart = Mapping[str, Sequence[float]]  # Each line's values, at even steps from 0.


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = GREY) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">' \
           f'{escape(words)}</text>'


def draw(title: str, chart: Chart, x_end: str) -> str:
    right, bottom = WIDTH - RIGHT, HEIGHT - BOTTOM
    highest = max(max(line) for line in chart.values())
    shapes = [text(LEFT, TOP - 8, title), text(LEFT - 4, TOP + 8, f"{highest:,.0f}", "end"),
              text(LEFT - 4, bottom + 4, "0", "end"), text(right, bottom + 14, x_end, "end"),
              f'<path d="M{LEFT} {TOP}V{bottom}H{right}" fill="none" stroke="{GREY}"/>']
    for line, colour in zip(chart.values(), COLOURS):
        points = " ".join(f"{LEFT + (right - LEFT) * step / (len(line) - 1):.0f},"
                          f"{bottom - (bottom - TOP) * value / highest:.1f}"
                          for step, value in enumerate(line))
        shapes.append(f'<polyline points="{points}" fill="none" stroke="{colour}" '
                      'stroke-width="2"/>')
    return "".join(shapes)


def picture(caption: str, charts: Mapping[str, Chart], x_end: str) -> str:
    width, height = COLUMNS * WIDTH, LEGEND + -(-len(charts) // COLUMNS) * HEIGHT
    shapes = [text(LEFT, 16, caption)]
    for index, (name, colour) in enumerate(zip(next(iter(charts.values())), COLOURS)):
        shapes.append(text(width - 150 + 70 * index, 16, f"\N{EM DASH} {name}", colour=colour))
    for index, (title, chart) in enumerate(charts.items()):
        row, column = divmod(index, COLUMNS)
        shapes.append(f'<g transform="translate({column * WIDTH} {LEGEND + row * HEIGHT})">'
                      f"{draw(title, chart, x_end)}</g>")
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
                      f'width="{width}" font-family="sans-serif" font-size="12">',
                      *shapes, "</svg>\n"])
