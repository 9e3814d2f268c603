"""Runs in the sandbox: renders Mermaid source as a PNG, and prints anything that the model should know."""

import re
import sys

LONGEST_SIDE = 3000
# For a phone's screen, in the font that comes with the renderer, so that every machine draws the same.
STYLE = {
    "fontFamily": "DejaVu Sans",
    "gantt": {"useWidth": 640, "axisFormat": "%d %b", "fontSize": 14, "sectionFontSize": 14, "barHeight": 26},
    "themeVariables": {
        "fontFamily": "DejaVu Sans",
        "xyChart": {"plotColorPalette": "#5b6ee1,#e08a1e,#3a9d6a"},
    },
}


def render(source: str) -> bytes:
    import mermaidx
    from mermaidx.raster import render_png

    svg = mermaidx.render(source, config=STYLE).svg()
    box = re.search(r'viewBox="\S+ \S+ (\S+) (\S+)"', svg)
    width, height = (float(box[1]), float(box[2])) if box else (800.0, 600.0)
    scale = min(2.0, LONGEST_SIDE / max(width, height, 1))
    if scale < 0.8:
        print("It is so large that its text is hard to read. Split it.")
    return render_png(svg, width=width * scale, height=height * scale, background="white")


def undrawable(source: str) -> str:
    from mermaidx.font_metrics import Font

    drawn = Font(bold=False).full_advance_table()
    return "".join(dict.fromkeys(c for c in source if not c.isascii() and ord(c) not in drawn))


def convert(data: bytes) -> bytes:
    source = re.sub(r"\r\n?", "\n", data.decode())
    if fenced := re.search(r"(?s)```(?:mermaid)?\n(.*?)```", source):
        source = fenced[1]
    try:
        image = render(source.strip())
    except Exception as error:
        reason = re.split(r"\n\s+at ", str(error))[0]  # without the JavaScript stack
        sys.exit(f"Fix the diagram and try again. {reason[:800]}")
    if missing := undrawable(source):
        print(f"The font lacks {missing[:20]}, which may show as boxes. Use other characters.")
    return image
