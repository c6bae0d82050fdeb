"""Self-service web forms that launch Ansible and AWX jobs."""

__version__ = "0.1.0"
