"""A game at the terminal, with typed moves and commands."""

import os
import shlex
from difflib import get_close_matches
from pathlib import Path

from solitaire_agents.evaluation.hindsight import hindsight_of
from solitaire_agents.ui.interactive import InteractiveGame
from solitaire_agents.ui.words import heading, name_of, opinion_heading, outcome_of
from solitaire_agents.utils.terminal import new_console, printable, with_cards
from solitaire_env import State, saving

_HELP = "Type a move, or: rules, hint, undo, skip (forced moves), save [FILE], quit."
_COMMANDS = ["rules", "hint", "undo", "skip", "save", "quit", "help", "moves"]


class Prompt:
    """Reads lines until the game is over or the player leaves.

    Args:
        game: The game.
        file: The file that it was loaded from, which `save` may replace.
        skipping: Whether forced moves play themselves.
    """

    def __init__(self, game: InteractiveGame, file: Path | None, skipping: bool) -> None:
        self.game = game
        self.file = file
        self.skipping = skipping
        self.console = new_console()

    @property
    def state(self) -> State:
        return self.game.state

    def say(self, text: str) -> None:
        self.console.print(with_cards(text, self.console))

    def run(self) -> None:
        self.say(f"{heading(self.state)}. {_HELP}")
        self.say_forced()
        self.go_on()
        try:
            while self.state.legal and self.obey(input("> ").strip()):
                pass
        except (EOFError, KeyboardInterrupt):
            print()
        if self.state.legal:
            self.say(f"Left {heading(self.state)} at move {len(self.state.actions) + 1}.")
        else:
            self.compare()

    def go_on(self) -> None:
        while self.skipping and (action := self.game.forced_move()) is not None:
            self.say(f"Forced: {self.state.describe(action)}")
            self.play(action, automatic=True)
        self.show()

    def play(self, action: int, automatic: bool = False) -> None:
        self.game.play(action, automatic)
        self.say_forced()

    def say_forced(self) -> None:
        for move in self.game.forced[-1]:
            self.say(f"Forced: {move}")

    def show(self) -> None:
        self.say(f"\n{self.state}")
        if self.state.legal:
            self.say(f"Moves: {', '.join(map(self.state.describe, self.state.legal))}")

    def obey(self, line: str) -> bool:
        """Carry out one typed line. False means that the player is leaving."""
        try:
            match line.lower().split():
                case ["quit" | "q" | "exit"]:
                    return False
                case [] | ["help" | "?"]:
                    self.say(_HELP)
                case ["moves" | "show"]:
                    self.show()
                case ["rules"]:
                    self.say(self.game.rules())
                case ["hint"]:
                    self.hint()
                case ["skip"]:
                    self.skipping = not self.skipping
                    self.say(f"Forced moves are {'now' if self.skipping else 'no longer'} skipped.")
                    self.go_on()
                case ["save", *_]:
                    self.save(line[len("save") :].strip().strip("\"'"))
                case ["undo" | "u"]:
                    self.game.undo()
                    self.show()
                case _:
                    self.play(self.parse(line))
                    self.go_on()
        except (ValueError, OSError) as error:
            self.say(f"No: {error}.")
        return True

    def parse(self, line: str) -> int:
        try:
            return self.state.parse(line)
        except ValueError as error:
            # A game answers nonsense with how to type a move, and any other line with a rule.
            if str(error) != self.answer_to_nonsense(line):
                raise
            meant = get_close_matches(line.lower().split()[0], _COMMANDS, 1)
            advice = f"the nearest command is {meant[0]}" if meant else error
            raise ValueError(f"{line[:80]!r} is not understood: {advice}") from None

    def answer_to_nonsense(self, line: str) -> str:
        try:
            self.state.parse("zqxj")
        except ValueError as error:
            return str(error).replace("zqxj", line).replace("ZQXJ", line.upper())
        return ""

    def hint(self) -> None:
        hint = self.game.hint(self.state)
        self.say(f"Hint: {self.state.describe(hint.action)}")
        self.say(printable(opinion_heading(self.game.agent)))
        for action, value in hint.opinion.items():
            self.say(f"{value:8.1%}  {self.state.describe(action)}")

    def save(self, name: str) -> None:
        """Only this game's own file is ever replaced."""
        state = self.state
        default = self.file or Path(
            f"{state.game}-{'deck' if state.deal is None else state.deal}.txt"
        )
        path = Path(os.path.expanduser(name)) if name else default  # noqa: PTH111 (never raises)
        try:
            saving.save(state, path, overwrite=path == self.file)
        except FileExistsError:
            raise FileExistsError(f"{path} already exists: type save and another name") from None
        self.file = path
        print(f"Saved. To go on: solitaire-rl play {state.game} --resume {shlex.quote(str(path))}")

    def compare(self) -> None:
        self.say(f"\nYou: {outcome_of(self.state)}.")
        theirs = self.game.agents_game(self.state)
        name = printable(name_of(self.game.agent))
        self.say(f"The agent ({name}) on the same deal: {outcome_of(theirs)}.")
        if not self.state.won:
            hindsight = hindsight_of(self.state)
            self.say(f"In hindsight, seeing all cards: {hindsight.summary}")
