"""Tools for those who write forms. They need no database and no network."""
