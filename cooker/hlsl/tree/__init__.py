"""The typed tree: what the checker makes, what lowering simplifies, and what a printer reads."""
