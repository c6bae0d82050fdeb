"""Turns an expression or a query into a value: functions, REST, files and databases."""
