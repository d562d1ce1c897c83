"""The data of the benchmark suites. README.md gives the format."""
