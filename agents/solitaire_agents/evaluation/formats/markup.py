"""Pieces of HTML. Every one takes plain text, and escapes it."""

from html import escape
from pathlib import Path

from solitaire_agents.display import printable
from solitaire_agents.evaluation.intervals import Interval, with_interval


def text(plain: str) -> str:
    return escape(printable(plain))


def notes(lines: list[str]) -> str:
    return f'<p class="note">{"<br>".join(map(text, lines))}</p>'


def table(columns: dict[str, list[str]]) -> str:
    head = "".join(f"<th>{text(heading)}</th>" for heading in columns)
    # A narrow screen shows each cell beside its heading.
    cells = [
        [f'<td data-heading="{text(heading)}">{text(cell)}</td>' for cell in column]
        for heading, column in columns.items()
    ]
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True))
    return (
        f'<div class="scroll"><table><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def bars(rates: list[tuple[str, float, Interval]], ceiling: str | None) -> str:
    """A bar for each rate, with its interval. With `ceiling`, the first is grey and says that."""
    full = max(high for _, _, (_, high) in rates)
    rows = []
    for place, (label, rate, (low, high)) in enumerate(rates):
        kind = "bar ceiling" if ceiling and place == 0 else "bar"
        figure = ceiling if ceiling and place == 0 else with_interval(rate, (low, high))
        rows.append(
            f'<span>{text(label)}</span><div class="track">'
            f'<div class="{kind}" style="width:{rate / full:.2%}"></div>'
            f'<div class="interval" style="left:{low / full:.2%};width:{(high - low) / full:.2%}">'
            f"</div></div><span>{figure}</span>"
        )
    return f'<div class="rates">{"".join(rows)}</div>'


def document(title: str, generator: str, body: str) -> str:
    """A whole page around `body`, which is HTML already."""
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="solitaire-env, {generator}">
<title>{text(title)}</title><style>{style}</style></head><body>
<h1>{text(title)}</h1>
{body}
</body></html>
"""
