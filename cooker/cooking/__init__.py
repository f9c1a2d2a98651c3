"""From a config to bundles on disk. Start at cook.py."""
