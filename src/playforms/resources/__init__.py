"""The admin objects: each declared once, and kept in one store."""
