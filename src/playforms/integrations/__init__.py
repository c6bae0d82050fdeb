"""The outside systems that Playforms talks to."""
