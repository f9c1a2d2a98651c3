"""Where jobs run. Start at workers.py."""
