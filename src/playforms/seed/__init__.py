"""The config seed: read a file, plan against the stored state, apply, and do it again on change."""
