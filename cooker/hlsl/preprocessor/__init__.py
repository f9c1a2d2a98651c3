"""The C preprocessor, for compilers that bring none that we can use. Start at run.py.

The permutations of a shader read the same files, and most lines mean the same in all of them. So a file is scanned
once, and a stretch of text is expanded once for each set of macros that it consults.
"""
