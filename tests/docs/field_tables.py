"""The tables of observation fields that end each game's page."""

import numpy as np
from manual import DOCS

from solitaire_env import load_game

MARK = "<!-- fields -->"
AS_IN_TRIPEAKS = ("black-hole", "vegas")  # their pages give only the sizes


def block_table(block, start):
    rows = ["| offset | size | field | meaning |", "|--:|--:|---|---|"]
    for (name, field), at in zip(block.fields.items(), block.at, strict=True):
        rows.append(f"| {start + at} | {field.size} | `{name}` | {field.meaning} |")
    return "\n".join(rows)


def page_with_tables(game):
    parts = [(DOCS / f"games/{game}.md").read_text("utf-8").partition(MARK)[0] + MARK]
    encodings = load_game(game).encodings
    if game in AS_IN_TRIPEAKS:
        sizes = [f"| `{name}` | {each.size:,} |" for name, each in encodings.items()]
        return "\n".join([*parts, "", "| `obs` | values |", "|---|--:|", *sizes, ""])
    for name, encoding in encodings.items():
        parts.append(f"### `{name}`: {encoding.size:,} values, {np.dtype(encoding.dtype)}")
        width = encoding.action.size
        if name in ("tokens", "visible"):
            link = f"../reference/observations.md#{name}"
            parts.append(f"These fields are [the same in every game]({link}).")
            continue
        if encoding.packed:
            parts.append(
                f"{encoding.actions} rows of {width}: the block of `features` for each live action,"
                " followed by that action's number. Spare rows are zeros. Then the block of"
                " `features` for the whole position."
            )
            continue
        if encoding.sees_all_cards:
            hidden = encoding.position.fields["hidden"]
            parts.append(f"`onehot`, and then the field `hidden`: {hidden.meaning}.")
            continue
        if encoding.facts:
            parts.append(
                f"Which of {encoding.facts:,} facts hold, numbered from 1, and then zeros. The"
                f" module `{encoding.observe.__module__}` lists them."
            )
            continue
        if encoding.actions and game == "play-or-discard":
            parts.append(f"Pyramid's block of {width} for discarding, then for the play. Then:")
        elif encoding.actions:
            parts.append(f"A block for each action; that of action `a` starts at `{width} * a`.")
            parts += [block_table(encoding.action, 0), "Then one block for the whole position:"]
        parts.append(block_table(encoding.position, encoding.actions * width))
    return "\n\n".join(parts) + "\n"
