"""Jobs: launching them, running each once, and keeping their output."""
