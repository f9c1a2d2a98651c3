"""Turns tokens into a syntax tree. Declarations are read first, and a function's body only if the code reaches it."""
