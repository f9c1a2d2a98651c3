"""Runs importers and exporters."""
