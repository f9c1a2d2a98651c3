"""What `cooker cook` does before it loads its libraries, which takes most of a short run.

It looks for a receipt. That judges nothing: it lists all that one cook with nothing to do has seen, and what that cook
printed. While each of those looks the same, the same command would do the same again. Else the cook runs as always.
"""
