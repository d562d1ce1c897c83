"""Training: the loop, a learner for each algorithm, runs over seeds, and offline datasets."""
