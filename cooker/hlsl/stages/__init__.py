"""Connects the user's entry point to its pipeline, and gives the stage in the lowered form. Start at program.py."""
