"""What the admin pages derive from the declarations."""
