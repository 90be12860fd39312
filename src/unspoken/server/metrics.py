"""What the server counts, for Prometheus. No name or value comes from a request."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("unspoken_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.seconds = Histogram("unspoken_request_seconds", "Time to answer.", ["route"], registry=registry)
        self.batches = Histogram(
            "unspoken_batch_texts",
            "Texts in each batch of /predict.",
            buckets=(1, 4, 16, 64, 256, 1024),
            registry=registry,
        )
        self.queue = Gauge("unspoken_queue_texts", "Texts of /predict that await an answer.", registry=registry)

    def answered(self, route: str, status: int, seconds: float) -> None:
        self.requests.labels(route, status).inc()
        self.seconds.labels(route).observe(seconds)
