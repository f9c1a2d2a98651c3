"""Speed, size and memory, as ratios within one run. docs/performance.md has the commands and the results."""
