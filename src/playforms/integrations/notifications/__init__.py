"""Tells people about jobs: by mail, in a chat or through a webhook."""
