"""One module per subject, each with a `router`. Every module here is served."""
