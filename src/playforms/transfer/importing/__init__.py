"""Fills a database from AnsibleForms' own."""
