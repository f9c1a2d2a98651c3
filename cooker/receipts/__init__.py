"""Lets `cooker cook` see that nothing has changed before it loads its libraries, which takes most of such a run.

A receipt judges nothing. It lists all that one cook with nothing to do has seen, and what that cook printed. While
each of those looks the same, the same command would do the same again. Else the cook runs as always.
"""
