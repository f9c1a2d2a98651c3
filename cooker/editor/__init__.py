"""Writes the settings that let an editor understand a project's shaders. Start reading at `setup.py`."""
