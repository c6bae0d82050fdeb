"""The HTTP API under /api/v2. Routes translate; the services below decide."""
