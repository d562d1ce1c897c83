"""Write the generated parts of the docs again: python tests/docs/regenerate.py"""

from field_tables import page_with_tables
from manual import DOCS
from reference_pages import PAGES, page_with_entries

from solitaire_env.games import SHIPPED

for game in SHIPPED:
    (DOCS / f"games/{game}.md").write_text(page_with_tables(game), "utf-8")
for page in PAGES:
    (DOCS / f"reference/{page}.md").write_text(page_with_entries(page), "utf-8")
