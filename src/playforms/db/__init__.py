"""The database: connections, the schema, and notice of changes."""
