"""Answers about bundles that need no sources: what is in them, what it costs, what changed."""
