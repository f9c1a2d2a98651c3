"""For those who work on the cooker. None of it is installed."""
