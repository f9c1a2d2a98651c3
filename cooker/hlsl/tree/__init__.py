"""The typed tree, which the checker makes and lowering reads."""
