"""Holds scripts for those who work on the cooker. They are not installed with it."""
