"""Turns a config into bundles on disk. Start reading at cook.py."""
