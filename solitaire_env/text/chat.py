"""What a language model is told, and the move in its reply.

A reply is read in three steps: drop the reasoning, take the marked answer, and parse all of it.
"""

import re

from solitaire_env.core.game import MAX_NO_ACTIONS, Game, Notation, Variant
from solitaire_env.kernels import Record

_CARDS = "A card is written as its rank (A, 2 to 9, T, J, Q, K) and its suit (C, D, H, S)."
_REQUEST = 'Choose one move. End your reply with a line of the form "Move: ..."'


def rules_in_words(game: Game, variant: Variant) -> str:
    """The rules in play, a line for each. A notation with no `rules` gives its `RULES`."""
    if callable(rules := getattr(game.notation, "rules", None)):  # a module may have that name
        return str(rules(variant))
    return "\n".join(filter(None, [game.notation.RULES, str(variant) and f"In play: {variant}."]))


def introduction(game: Game, variant: Variant) -> str:
    """The rules in play and how to read the table. It opens a game's first prompt."""
    return _paragraphs(
        f"You are playing the solitaire game {game.title}. Try to win.",
        rules_in_words(game, variant),
        f"{_CARDS}\n{getattr(game.notation, 'LEGEND', '')}".strip(),
        f"If {MAX_NO_ACTIONS} replies in a row give no legal move, you lose.",
    )


def question(game: Game, position: Record, listed: list[int], refusal: str = "") -> str:
    """Why the last reply was refused, the table, the request for a move, and those `listed`."""
    moves = "".join(f"\n{game.notation.describe(position, action)}" for action in listed)
    return _paragraphs(
        refusal and f"Your last reply was refused, and nothing moved: {refusal}.",
        f"The table:\n{game.notation.show(position)}",
        _REQUEST,
        moves and f"Legal moves:{moves}",
    )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


MAX_REPLY_CHARACTERS = 100_000
HOW_TO_ANSWER = 'end with a line of the form "Move: ...", which holds one move and nothing else'
ONLY_REASONING = f"the reply held only reasoning: {HOW_TO_ANSWER}"

_THINKING = "(?:think|thinking|thought|reasoning)"
_THOUGHT_START = re.compile(
    rf"(?i:[<\[]{_THINKING}[>\]]|<\|channel\|?>(?:thought|analysis))|\Aanalysis(?=[A-Z])"
)
_THOUGHT_END = re.compile(
    rf"[<\[]/{_THINKING}[>\]]|<channel\|>|assistantfinal|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_OPENING_TAG = re.compile(r"<([A-Za-z_]+)>")
_ANSWER_TAGS = ("answer", "move", "b", "code", "final", "final_answer", "output", "response")

_LATEX_TEXT = re.compile(r"\\(?:text|math)[a-z]*\{([^{}]*)\}")
_LATEX_SIGNS = {"clubsuit": "C", "diamondsuit": "D", "heartsuit": "H", "spadesuit": "S"}
_LATEX_SIGNS |= {"rightarrow": " -> ", "to": " -> "}
_LATEX_SIGN = re.compile(rf" ?\\({'|'.join(_LATEX_SIGNS)})\b")
_MARKUP = re.compile(
    r"```[a-z]*\n|[*`$]|(?<!\w)_{1,3}|_{1,3}(?!\w)|\\[][(), ;]"
    r"|</?(?:b|code|final|output|response|s)>|<\|\w+\|>"
)

# Each mark of an answer, by the name of its group, and where that answer ends.
_MARK = re.compile(
    r"(?P<box>\\boxed\{)"
    r"|(?P<tag><(?:answer|final_answer|move)>)"
    r"""|(?P<field>["'](?:(?:best|final)[ _]?)?(?:move|answer)["'] *: *["']?)"""
    r"|(?P<label>(?<![a-z])(?:move|answer)(?: is)? *[:\uff1a]\s*)",
    re.IGNORECASE,
)
_ENDS = {"box": "}", "tag": "</", "field": r"""["'}]|,\s*["']""", "label": r"\n"}

# What stands before a mark can set it aside, or can leave in doubt whether it is the answer.
_SET_ASIDE = re.compile(
    r"^\W*(?:if (?:that|this|it|not)|after that|otherwise|alternatively)\b"
    r"|\b(?:backup|alternat\w+|another|other|fallback|possible|previous|second.best)"
    r"(?:\W+(?:legal|good|best))?[\W_]*$"
)
_IN_DOUBT = re.compile(r"\b(?:or|not|never|avoid|than|instead of|over)\b|n['\u2019]t\b")
_AFFIRMING = re.compile(
    r"(?:[^a-z]|\b(?:actually|answer|best|choose|chosen|correct|corrected|final|here|i|is|make"
    r"|move|my|optimal|our|recommended|s|selected|so|suggested|the|therefore|this|thus|will"
    r"|your)\b)*"
)
_SENTENCE_END = re.compile(r"\n|[.!?]\s")
_LOOK_BACK = 200  # characters

_LIST_MARK = re.compile(r"\A(?:[0-9]+[.)]|[-+>]|#+) +")
_REASON = re.compile(r"\b(?:because|since)\b[^.,;!?\n]{0,200}\Z", re.IGNORECASE)
_WRAPPED = re.compile(r"""\A[<"'\u201c](.+)[>"'\u201d]\Z""")


def move_in(reply: str, notation: Notation, position: Record, legal: list[int]) -> int:
    """The legal action that a reply marks as its answer, or that the whole reply is.

    Raises:
        ValueError: It tells the model why the reply is refused.
    """
    if len(reply) > MAX_REPLY_CHARACTERS:
        raise ValueError(f"a reply can have at most {MAX_REPLY_CHARACTERS:,} characters")
    text = _without_reasoning("\n".join(reply.splitlines()).strip())
    if reply.strip() and not text.strip():
        raise ValueError(ONLY_REASONING)
    text = _without_markup(text).strip()
    marked = _marked_answer(text)
    answer = _bare(_LIST_MARK.sub("", text) if marked is None else marked)

    # A game's own `parse` need not forgive letter case, or the marks that were stripped.
    described = {move: _bare(_without_markup(notation.describe(position, move))) for move in legal}
    matches = [move for move, words in described.items() if words.lower() == answer.lower()]
    if answer and len(matches) == 1:
        return matches[0]
    try:
        action = int(notation.parse(position, answer))
    except ValueError as error:
        if marked is not None:
            raise
        raise ValueError(f"the reply marks no move ({error}): {HOW_TO_ANSWER}") from None
    if action not in legal:
        raise ValueError(notation.refusal(position, action))
    return action


def _without_reasoning(reply: str) -> str:
    text = _THOUGHT_START.split(_THOUGHT_END.split(reply)[-1])[0].strip()
    if tag := _OPENING_TAG.match(text):
        _, closed, after = text.rpartition(f"</{tag[1]}>")
        if not closed:
            return ""
        if tag[1].lower() not in _ANSWER_TAGS:
            return after
    return text


def _without_markup(text: str) -> str:
    for _ in range(2):  # as in \textbf{\text{...}}
        text = _LATEX_TEXT.sub(r"\1", text)
    text = _LATEX_SIGN.sub(lambda sign: _LATEX_SIGNS[sign[1]], text)
    return re.sub(r"[^\S\n]+", " ", _MARKUP.sub(" ", text))


def _marked_answer(text: str) -> str | None:
    """What follows the last mark that is not set aside, if there is a mark."""
    for mark in reversed([*_MARK.finditer(text)]):
        before = text[max(mark.start() - _LOOK_BACK, 0) : mark.start()].lower()
        sentence = _SENTENCE_END.split(before)[-1]
        if _SET_ASIDE.search(sentence):
            continue
        clause = re.split(r"[,;>{\u2014]| - ", sentence)[-1]
        is_label = mark.lastgroup == "label"
        if _IN_DOUBT.search(clause) or (is_label and not _AFFIRMING.fullmatch(clause)):
            raise ValueError(f"it is not clear which move is the answer: {HOW_TO_ANSWER}")
        answer = re.split(_ENDS[str(mark.lastgroup)], text[mark.end() :], maxsplit=1)[0]
        is_inside = is_label and re.search(r"""[>{"] *\Z""", sentence)  # another mark
        return re.split(r"""</|[}"]""", answer)[0] if is_inside else answer
    return None


def _bare(answer: str) -> str:
    """An answer without its quotes, its full stop or its reason."""
    answer = _REASON.sub("", answer.strip().rstrip(".! ")).strip(", ")
    return _WRAPPED.sub(r"\1", answer).strip().rstrip(".! ")
