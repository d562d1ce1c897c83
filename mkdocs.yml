site_name: solitaire-env
site_description: Gymnasium environments, exact solvers and trained agents for solitaire
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - tables
  - toc: { permalink: true }
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
nav:
  - Home: index.md
  - Games:
      - Pyramid Builder: pyramid.md
      - Triangle Scorpion: scorpion.md
      - Play or Discard: play-or-discard.md
      - Klondike: klondike.md
      - Vegas: vegas.md
      - Golf: golf.md
      - TriPeaks: tripeaks.md
      - Black Hole: black-hole.md
  - Using it:
      - Environments: environments.md
      - Agents: agents.md
      - Search: search.md
      - Training: training.md
      - Evaluation: evaluation.md
      - Comparing: comparing.md
      - The benchmark: benchmark.md
      - Judging: judging.md
      - Language models: language-models.md
      - Advice on any table: advice.md
      - Commands: commands.md
      - Browser and notebooks: browser.md
      - Decks and saved games: text.md
      - Other libraries: ecosystem.md
  - Figures:
      - Results: results.md
      - Discarding: discarding.md
      - The solver: solver.md
      - Performance: performance.md
  - Reference:
      - For users: api.md
      - For authors: authoring.md
      - Adding a game: adding-a-game.md
      - Glossary: glossary.md
      - Architecture: architecture.md
