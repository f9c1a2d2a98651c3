"""Import paths that a release documented. This folder is on the package's path, so `cooker.notes` is notes.py here."""
