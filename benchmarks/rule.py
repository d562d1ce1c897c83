"""What each line of `rule` is worth: python benchmarks/rule.py"""

from timing import table

from solitaire_agents import evaluate
from solitaire_agents.evaluation.statistics import with_interval
from solitaire_agents.players.rule import Rule, points

LINES = 9


class Without(Rule):
    def __init__(self, line):
        super().__init__("pyramid")
        self.line = line

    def total(self, table, slot):
        each = points(table, slot)
        return sum(each) - each[self.line - 1]


class NeverDiscarding(Rule):
    def slot_for(self, table, slots, may_discard):
        return super().slot_for(table, slots, may_discard=False)


agents = {str(line): Without(line) for line in range(1, LINES + 1)}
agents["never discarding"] = NeverDiscarding("pyramid")
rows = evaluate(agents, "pyramid", baseline="rule", ceiling=False).results[: len(agents)]
changes = ([row.agent, with_interval(row.over_baseline, row.over_baseline_ci, "+")] for row in rows)
table(("without line", "points of win rate"), changes)
for game in ("pyramid", "play-or-discard"):
    print(evaluate("rule", game, baseline="greedy", ceiling=False))
