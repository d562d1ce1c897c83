"""The move in a language model's reply.

A reply is read in three steps: drop the reasoning, take the marked answer, and parse all of it.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from solitaire_env.core.game import Notation
from solitaire_env.kernels import Record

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

# The words before a mark can only get a reply refused. They never choose among its marks.
_CONDITIONAL = re.compile(r"\W*(?:if|otherwise)\b")
_NEGATING = re.compile(r"\b(?:or|not|never|avoid|than|instead of|over)\b|n['\u2019]t\b")
_AFFIRMING = re.compile(
    r"(?:[^a-z]|\b(?:actually|answer|best|choose|chosen|correct|corrected|final|here|i|is|make"
    r"|move|my|optimal|our|recommended|s|selected|so|suggested|the|therefore|this|thus|will"
    r"|your)\b)*"
)
_SENTENCE_END = re.compile(r"\n|[.!?]\s")
_CLAUSE_END = re.compile(r"[,;>{\u2014]| - ")
_LOOK_BACK = 200  # characters
_LONGEST_ANSWER = 1000  # characters: enough to see that words are left over
_FINAL = re.compile(r"(?:\\boxed\{|<(?:final_)?answer>|\bfinal[ _]?(?:move|answer)(?: is)?\W*)\Z")

_LIST_MARK = re.compile(r"\A(?:[0-9]+[.)]|[-+>]|#+) +")
_REASON = re.compile(r"\b(?:because|since)\b[^.,;!?\n]{0,200}\Z", re.IGNORECASE)
_REMARK = re.compile(r"(?:[,;(\u2014]|\. | - ).*")
_WRAPPED = re.compile(r"""\A[<"'\u201c](.+)[>"'\u201d]\Z""")


class _Answer(NamedTuple):
    """What one mark in a reply is followed by."""

    text: str
    is_plain: bool  # nothing before the mark qualifies it, as "Backup" or "not" would
    is_final: bool


def move_in(reply: str, notation: Notation, position: Record, legal: list[int]) -> int:
    """The legal action that a reply marks as its answer, or that the whole reply is.

    Several marks must name the same move, unless the last is a final answer.

    Raises:
        ValueError: It tells the model why the reply is refused.
    """
    if len(reply) > MAX_REPLY_CHARACTERS:
        raise ValueError(f"a reply can have at most {MAX_REPLY_CHARACTERS:,} characters")
    text = _without_reasoning("\n".join(reply.splitlines()).strip())
    if reply.strip() and not text.strip():
        raise ValueError(ONLY_REASONING)
    text = _without_markup(text).strip()
    parse = cache(partial(_parse, notation, position, legal))
    if answers := _marked_answers(text):
        action = _agreed_action(answers, parse)
    else:
        try:
            action = parse(_bare(_LIST_MARK.sub("", text)))
        except ValueError as error:
            raise ValueError(f"the reply marks no move ({error}): {HOW_TO_ANSWER}") from None
    if action not in legal:
        raise ValueError(notation.refusal(position, action))
    return action


def _parse(notation: Notation, position: Record, legal: list[int], answer: str) -> int:
    """The action that an answer names, legal or not."""
    # A game's own `parse` need not forgive letter case, or the marks that were stripped.
    described = {move: _bare(_without_markup(notation.describe(position, move))) for move in legal}
    matches = [move for move, words in described.items() if words.lower() == answer.lower()]
    if answer and len(matches) == 1:
        return matches[0]
    return int(notation.parse(position, answer))


def _agreed_action(answers: list[_Answer], parse: Callable[[str], int]) -> int:
    """The action of the last answer, if that is final or if no earlier one differs."""
    *earlier, last = answers
    if not last.is_plain:
        raise ValueError(f"it is not clear which move is the answer: {HOW_TO_ANSWER}")
    action = parse(last.text)
    if last.is_final:
        return action
    if any(_differs(answer, action, parse) for answer in earlier):
        raise ValueError(
            'the reply marks moves that differ: give one, or end with "Final answer: ..."'
        )
    return action


def _differs(answer: _Answer, action: int, parse: Callable[[str], int]) -> bool:
    with suppress(ValueError):
        return parse(answer.text) != action
    if answer.is_plain:
        return answer.text != ""  # "Move: ..." only quotes the instructions
    with suppress(ValueError):  # as in "Top move: 7H, which frees a king"
        return parse(_bare(_REMARK.sub("", answer.text))) != action
    return False  # prose, such as "Let me weigh each move:"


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


def _marked_answers(text: str) -> list[_Answer]:
    """The answer after each mark, in order. Marks in a row, as in "Answer: Move:", count as one."""
    answers = []
    is_final = False
    for mark in _MARK.finditer(text):
        start = max(mark.start() - _LOOK_BACK, 0)
        sentence = _SENTENCE_END.split(text[start : mark.start()].lower())[-1]
        is_final = is_final or bool(_FINAL.search(sentence + mark[0].lower()))
        rest = text[mark.end() : mark.end() + _LONGEST_ANSWER]
        if _MARK.match(rest.lstrip(" \n{")):
            continue
        answer = re.split(_ENDS[str(mark.lastgroup)], rest, maxsplit=1)[0]
        is_label = mark.lastgroup == "label"
        if is_label and re.search(r"""[>{"] *\Z""", sentence):  # it stands inside another mark
            answer = re.split(r"""</|[}"]""", answer)[0]
        answers.append(_Answer(_bare(answer), _is_plain(sentence, is_label), is_final))
        is_final = False
    return answers


def _is_plain(sentence: str, is_label: bool) -> bool:
    """Whether the start of a mark's sentence leaves no doubt that the mark is meant."""
    clause = _CLAUSE_END.split(sentence)[-1]
    if _CONDITIONAL.match(sentence) or _NEGATING.search(clause):
        return False
    return not is_label or bool(_AFFIRMING.fullmatch(clause))


def _bare(answer: str) -> str:
    """An answer without its quotes, its full stop or its reason."""
    answer = _REASON.sub("", answer.strip().rstrip(".! ")).strip(", ")
    return _WRAPPED.sub(r"\1", answer).strip().rstrip(".! ")
