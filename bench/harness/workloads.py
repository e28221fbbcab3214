"""The workloads."""

from dataclasses import dataclass
from enum import Enum, auto


class Comparison(Enum):
    """What two outputs must share in order to agree."""

    ANY_ORDER = auto()
    IN_ORDER = auto()
    APPROXIMATE = auto()  # a unique key, then doubles


@dataclass(frozen=True)
class Workload:
    name: str
    datasets: tuple[str, ...]
    comparison: Comparison = Comparison.ANY_ORDER
    streaming: bool = False
    large_state: bool = False  # runs only by name, in a set budget

    @property
    def program(self) -> str:
        return self.name.rpartition("_")[0] if self.large_state else self.name


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("wordcount", ("text",)),
        Workload("groupby", ("pairs",)),
        Workload("join", ("orders", "customers")),
        Workload("sort", ("records",), Comparison.IN_ORDER),
        Workload("pagerank", ("edges",), Comparison.APPROXIMATE),
        Workload("kmeans", ("points",), Comparison.APPROXIMATE),
        Workload("running_count", ("text",), streaming=True),
        Workload("window", ("bids",), streaming=True),
        Workload("session", ("bids",), streaming=True),
        Workload("interval_join", ("bids", "auctions"), streaming=True),
        Workload("profiles_uniform", ("uniform_visits",), streaming=True, large_state=True),
        Workload("profiles_zipf", ("zipf_visits",), streaming=True, large_state=True),
    )
}
BATCH = tuple(name for name, workload in WORKLOADS.items() if not workload.streaming)
STREAMING = tuple(name for name, workload in WORKLOADS.items() if workload.streaming and not workload.large_state)
LARGE_STATE = tuple(name for name, workload in WORKLOADS.items() if workload.large_state)

# In running order. The first engine that succeeds is the reference for the rest, so Weir comes after these.
PEER_WORKLOADS = {
    "duckdb": BATCH + STREAMING,
    "polars": ("wordcount", "groupby", "join", "sort", "pagerank"),
    "native": ("wordcount", "window"),
    "spark": BATCH,
    "spark-hand": ("wordcount", "join"),
    "flink": ("wordcount", "groupby", "join", *STREAMING, *LARGE_STATE),
    "flink-hand": ("window",),
}
WEIR = "weir"
