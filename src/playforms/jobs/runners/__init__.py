"""What carries a job out."""
