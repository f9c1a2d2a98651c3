"""The answers of `cooker inspect`: about all shaders, about what axes cost, and about one shader."""
