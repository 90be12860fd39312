"""Requests that wait at the same time go through the model together."""

import asyncio
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from unspoken.classifier import Classifier
from unspoken.core.records import Prediction
from unspoken.server.limits import Room
from unspoken.server.messages import PredictRequest
from unspoken.server.metrics import Metrics

_BATCH_TEXTS = 1024
_CHARACTERS_A_TEXT = 200  # longer texts take more of the queue and of a batch


@dataclass(eq=False, slots=True)
class _Job:
    request: PredictRequest
    size: int
    answer: asyncio.Future[list[Prediction] | Exception]


class Batcher:
    """No timer: a lone request starts at once, and those that come while the model works form the next batch."""

    def __init__(self, classifier: Classifier, queue: int, metrics: Metrics) -> None:
        self._classifier, self._metrics = classifier, metrics
        self._room = Room(queue)
        self._waiting: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1)  # the model spreads each call over its own threads
        self._working: asyncio.Task[None] | None = None
        metrics.queue.set_function(lambda: self._room.taken)

    async def predict(self, request: PredictRequest) -> list[Prediction]:
        size = max(len(request.texts), sum(map(len, filter(None, request.texts))) // _CHARACTERS_A_TEXT)
        with self._room.take(size):
            job = _Job(request, size, asyncio.get_running_loop().create_future())
            self._waiting.append(job)
            if self._working is None or self._working.done():
                self._working = asyncio.create_task(self._work())
            answer = await job.answer
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def _work(self) -> None:
        while self._waiting:
            groups, size = defaultdict(list), 0
            while self._waiting and size < _BATCH_TEXTS:
                job = self._waiting.popleft()
                groups[job.request.only, job.request.min_confidence].append(job)
                size += job.size
            for jobs in groups.values():
                requests = [job.request for job in jobs]
                answers = await asyncio.get_running_loop().run_in_executor(self._thread, self._answers, requests)
                for job, answer in zip(jobs, answers, strict=True):
                    if not job.answer.cancelled():
                        job.answer.set_result(answer)

    def _answers(self, requests: list[PredictRequest]) -> list[list[Prediction] | Exception]:
        """The requests have the same options. If they fail together, each is tried alone."""
        texts, first = [text for request in requests for text in request.texts], requests[0]
        try:
            records = iter(self._classifier.predict(texts, only=first.only, min_confidence=first.min_confidence))
        except Exception as error:
            return [error] if len(requests) == 1 else [self._answers([request])[0] for request in requests]
        self._metrics.batches.observe(len(texts))
        return [list(islice(records, len(request.texts))) for request in requests]
