"""Installing a user's package of games, and running commands beside it."""

import shutil

from helpers import ROOT, python

# One process runs several commands, since starting it takes longer than they do.
COMMANDS = """
import contextlib, io, json, sys
from solitaire_agents.cli import main
printed = []
for line in sys.argv[1:]:
    sys.argv[1:] = line.split()
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            main()
        except SystemExit as stopped:
            assert stopped.code == 0, line
    printed.append(out.getvalue())
print(json.dumps(printed))
"""


def install_own_game(folder):
    """Have pip install own_game/ under this folder. Returns the path for Python to search."""
    source = shutil.copytree(ROOT / "tests/support/own_game", folder / "source")
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    python("-m", "pip", "install", *offline, "--target", folder / "site", source)
    return folder / "site"
