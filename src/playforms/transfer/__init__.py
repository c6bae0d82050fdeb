"""Moving data in and out: backup, restore, and import from AnsibleForms."""
