site_name: solitaire-env
site_description: Gymnasium environments, exact solvers and trained agents for solitaire
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - style.css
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
  - quick-start.md
  - Guides:
      - guides/environments.md
      - guides/stable-baselines3.md
      - guides/training.md
      - guides/other-libraries.md
      - guides/agents.md
      - guides/evaluation.md
      - guides/comparing.md
      - guides/search.md
      - guides/solver.md
      - guides/reviewing.md
      - guides/language-models.md
      - guides/playing.md
      - guides/deals.md
      - guides/adding-a-game.md
      - guides/game-from-scratch.md
  - Benchmark:
      - benchmark.md
      - guides/own-algorithm.md
  - Games:
      - games/index.md
      - games/pyramid.md
      - games/scorpion.md
      - games/play-or-discard.md
      - games/klondike.md
      - games/vegas.md
      - games/golf.md
      - games/tripeaks.md
      - games/black-hole.md
      - games/discarding.md
  - Reference:
      - reference/results.md
      - reference/performance.md
      - reference/environments.md
      - reference/observations.md
      - reference/commands.md
      - reference/browser.md
      - reference/formats.md
      - reference/notation.md
      - reference/algorithms.md
      - reference/solver.md
      - reference/statistics.md
      - reference/api.md
      - reference/authoring.md
      - reference/glossary.md
      - reference/architecture.md
