"""A card is the number 13 * suit + rank - 1, and is written as in AC, TD or KS."""

import re
import unicodedata

RANKS = "A23456789TJQK"
SUITS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")
NO_CARD = 52

# Sets of cards, one bit a card.
ALL_CARDS = (1 << 52) - 1
ACES = sum(1 << (13 * suit) for suit in range(4))
KINGS = ACES << 12
CLUBS = (1 << 13) - 1

CARD_PATTERN = r"(?:10|[A2-9TJQK])[CDHS]"

_RANK_WORDS = "ACE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TEN|JACK|QUEEN|KING"
_RANK_OF_WORD = dict(zip(_RANK_WORDS.split("|"), RANKS, strict=True))
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤❤", "CDHSCDHSH", "\ufe0e\ufe0f\ufeff\u200b")
_SPELLED_OUT = re.compile(
    rf"\b({_RANK_WORDS}|10|[{RANKS}]) (?:OF )?(CLUBS?|DIAMONDS?|HEARTS?|SPADES?|[CDHS])\b"
)


def card_text(card: int) -> str:
    """A card as its rank and its suit's letter.

    Examples:
        >>> card_text(0), card_text(22)
        ('AC', 'TD')
    """
    suit, rank = divmod(int(card), 13)
    return RANKS[rank] + SUITS[suit]


def card_symbols(card: int) -> str:
    """As card_text, with the suit's symbol for its letter."""
    return card_text(card)[0] + SUIT_SYMBOLS[card // 13]


def card_name(card: int) -> str:
    """A card as it is spoken, such as "ten of diamonds"."""
    suit, rank = divmod(int(card), 13)
    return f"{_RANK_WORDS.split('|')[rank].lower()} of {SUIT_NAMES[suit]}"


def is_red(card: int) -> bool:
    """Whether it is a diamond or a heart."""
    return card // 13 in (1, 2)


def card_number(word: str) -> int:
    """The card for a word that matches CARD_PATTERN."""
    return 13 * SUITS.index(word[-1]) + RANKS.index(word[:-1].replace("10", "T"))


def plain_cards(text: str) -> str:
    """Typed text in upper case, with letters for suit symbols and no invisible marks."""
    return unicodedata.normalize("NFKC", text).translate(_SYMBOLS).upper()


def words_of(text: str) -> list[str]:
    """Split typed text into upper-case words, with every card in it written as rank and suit."""

    def shorten(match: re.Match[str]) -> str:
        rank, suit = match.groups()
        return _RANK_OF_WORD.get(rank, rank) + suit[0]

    text = re.sub(r"""[\s,;:|"'`\u2018\u2019\u201c\u201d\[\]()]+""", " ", plain_cards(text))
    return _SPELLED_OUT.sub(shorten, text).split()


def cards_among(words: list[str]) -> list[int]:
    """The cards among words from `words_of`, in order."""
    return [card_number(word) for word in words if re.fullmatch(CARD_PATTERN, word)]
