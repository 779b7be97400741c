"""The README's chart."""

from html import escape

WIDTH, BARS_FROM, LONGEST_BAR, LINE = 640, 110, 460, 26


def bar_chart(groups: dict[str, dict[str, float]]) -> str:
    """Seconds, as SVG. Each group has its own scale, and its first bar is ours."""
    shapes = []
    top = 0
    for title, bars in groups.items():
        top += LINE + 4
        shapes.append(f'<text x="12" y="{top - 8}" font-weight="bold">2,000,000 trades: {escape(title)}</text>')
        for place, (name, seconds) in enumerate(bars.items()):
            length = round(seconds / max(bars.values()) * LONGEST_BAR)
            colour = "#1a7f5a" if place == 0 else "#9aa4af"
            shapes += [
                f'<text x="{BARS_FROM - 8}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{BARS_FROM}" y="{top}" width="{length}" height="20" fill="{colour}"/>',
                f'<text x="{BARS_FROM + length + 6}" y="{top + 15}">{seconds:.2f} s</text>',
            ]
            top += LINE
    frame = f'width="{WIDTH}" height="{top + 8}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="14" fill="#1f2328">'
    return "\n".join([opening, f'<rect {frame} fill="#fff"/>', *shapes, "</svg>\n"])
