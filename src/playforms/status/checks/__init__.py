"""One module per subject, each with its `CHECKS`. Every module here is reported."""
