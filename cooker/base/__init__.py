"""Plumbing that knows nothing of shaders: messages, files, hashes, YAML and entry points."""
