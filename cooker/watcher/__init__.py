"""The watcher, which answers file events with cooks and hot reloads."""
