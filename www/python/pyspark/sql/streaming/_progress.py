"""What `lastProgress` gives. The lab's batches take no time, so it has no durations or rates to speak of."""

import datetime
import json
from typing import Any


class Progress(dict[str, Any]):
    """As in PySpark 4, each key is an attribute too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    @property
    def json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @property
    def prettyJson(self) -> str:
        return json.dumps(self, indent=2)

    def __repr__(self) -> str:
        return self.prettyJson


def _time(millis: int) -> str:
    return datetime.datetime.fromtimestamp(millis / 1000, datetime.UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def _describe_source(source: dict[str, str]) -> str:
    kind = {"delta": "DeltaSource", "rate": "RateStreamV2"}.get(source["format"], "FileStreamSource")
    return f"{kind}[{source['path']}]"


def _describe_sink(sink: Any) -> str:
    names = {"function": "ForeachBatchSink", "memory": "MemorySink", "noop": "NoopTable"}
    return names[sink] if isinstance(sink, str) else f"DeltaSink[{sink['delta']['path']}]"


def of_batch(stream: dict[str, Any], run_id: str, batch: dict[str, Any]) -> Progress:
    starts = batch["from"] or [None] * len(stream["sources"])
    sources = zip(stream["sources"], starts, batch["to"]["offsets"], batch["rows_read"], strict=False)
    rates = {"inputRowsPerSecond": 0.0, "processedRowsPerSecond": 0.0}
    return Progress(
        id=stream["id"],
        runId=run_id,
        name=stream["name"],
        timestamp=_time(batch["at"]),
        batchId=batch["batch"],
        batchDuration=0,
        numInputRows=sum(batch["rows_read"]),
        **rates,
        durationMs={"triggerExecution": 0},
        eventTime={"watermark": _time(batch["to"]["watermark"])} if batch["to"]["watermark"] else {},
        sources=[
            Progress(description=_describe_source(it), startOffset=start, endOffset=end, numInputRows=rows, **rates)
            for it, start, end, rows in sources
        ],
        # Spark cannot count the rows that a Delta sink or a function takes.
        sink=Progress(
            description=_describe_sink(stream["sink"]),
            numOutputRows=batch["rows_written"] if stream["sink"] in ("memory", "noop") else -1,
        ),
    )
