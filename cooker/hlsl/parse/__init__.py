"""From tokens to a syntax tree. Declarations come first and by themselves: a body is read only if it is reached."""
