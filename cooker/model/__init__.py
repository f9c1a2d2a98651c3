"""The words that all other parts share: axes, stages, options, headers and limits."""
