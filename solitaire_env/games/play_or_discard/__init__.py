"""Play or Discard: Pyramid Builder with the slot chosen and the forced moves made."""

from dataclasses import replace

from solitaire_env.games import pyramid
from solitaire_env.games.play_or_discard import layout, notation, observe, rules

GAME = replace(
    pyramid.GAME,
    name="play-or-discard",
    title="Play or Discard",
    actions=2,
    rules=rules,
    encodings=observe.ENCODINGS,
    notation=notation,
    final_mask=rules.BOTH,
    discard=rules.LEAVE,
    layout=layout.lay_out,
    pruning=None,
    solved_as="pyramid",
)
