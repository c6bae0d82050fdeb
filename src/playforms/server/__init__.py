"""The serving process: start-up order, signals, background tasks and shutdown."""
