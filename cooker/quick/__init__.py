"""What `cooker cook` does before it loads its libraries, which takes most of a short run.

It looks for a receipt. That judges nothing: it holds the record of all that one cook with nothing to do has seen, and
what that cook answered. While the disk agrees with the record, the same command would do the same again. Otherwise the
cook runs as always.
"""
