"""A cook: plan, run the steps in workers, cache, write."""
