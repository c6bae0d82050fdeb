"""Figures for Prometheus. A module in `checks` adds its own with a `metrics(instance)` generator.

Those that AnsibleForms has keep its `af_` names, so that dashboards carry over.
"""

from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.registry import Collector

from playforms.db.database import DatabaseFault
from playforms.instance import Instance
from playforms.status.report import MODULES

disable_created_metrics()  # type: ignore[no-untyped-call]
_registry = CollectorRegistry()
ProcessCollector(registry=_registry)
_requests = Counter(
    "af_http_requests", "Requests answered.", ["route", "method", "status"], registry=_registry
)
_durations = Histogram(
    "af_http_request_duration_seconds",
    "Time until the answer began.",
    ["route"],
    registry=_registry,
    buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 1, 5),
)


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    _requests.labels(route, method, status).inc()
    _durations.labels(route).observe(seconds)


class _Figures(Collector):
    def __init__(self, instance: Instance) -> None:
        self._instance = instance

    def collect(self) -> Iterator[Metric]:
        yield from _registry.collect()
        for module in MODULES:
            # An outage is when the other figures matter most.
            with suppress(DatabaseFault):
                yield from module.metrics(self._instance) if hasattr(module, "metrics") else ()


def exposition(instance: Instance) -> bytes:
    return generate_latest(_Figures(instance))
