"""Prints the table of docs/performance.md. Arguments name the measures to take."""

import sys

from benchmarks import admin, forms, jobs, seed, transfer, workload
from benchmarks.measure import print_table

every = [
    each for module in (workload, forms, jobs, seed, transfer, admin) for each in module.MEASURES
]
print_table(*(each for each in every if each.__name__ in sys.argv or not sys.argv[1:]))
