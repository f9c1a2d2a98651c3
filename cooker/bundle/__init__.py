"""The bundle format: write, read, verify. docs/bundle-format.md is its specification."""
