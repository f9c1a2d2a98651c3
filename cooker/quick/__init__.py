"""Answers a `cooker cook` that has nothing to do without importing the cooker, which would take most of a short run.

The answer comes from a receipt. A receipt is the record of every file and folder that one cook with nothing to do
looked at, together with that cook's output. It makes no decision of its own about what is stale: as long as the disk
agrees with the record, the same command would do the same again. Otherwise the cook runs as usual.
"""
