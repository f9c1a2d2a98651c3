"""The types and constants that all other parts of the cooker share: axes, stages, options, headers and limits."""
