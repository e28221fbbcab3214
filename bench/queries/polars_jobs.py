"""The workloads that suit Polars, as lazy queries on its streaming engine."""

import os

lazy import polars as pl  # it reads its thread count when loaded, which must wait until main has set that

from queries.job import Job, parse_job, timed

ROUNDS = 10


def csv(path: str, **columns: type[pl.DataType]) -> pl.LazyFrame:
    return pl.scan_csv(path, has_header=False, schema=columns, quote_char=None, glob=False)


def materialize(query: pl.LazyFrame) -> pl.LazyFrame:
    return query.collect(engine="streaming").lazy()


def wordcount(job: Job) -> pl.LazyFrame:
    words = pl.col("line").str.replace_all("\t", " ", literal=True).str.split(" ")
    return (
        csv(job.input, line=pl.String)
        .select(word=words)
        .explode("word")
        .filter(pl.col("word") != "")
        .group_by("word")
        .len()
    )


def groupby(job: Job) -> pl.LazyFrame:
    value = pl.col("v")
    pairs = csv(job.input, k=pl.Int64, v=pl.Int64)
    return pairs.group_by("k").agg(count=pl.len(), sum=value.sum(), min=value.min(), max=value.max())


def join(job: Job) -> pl.LazyFrame:
    orders = csv(job.input, id=pl.Int64, customer=pl.Int64, amount=pl.Int64, day=pl.String)
    customers = csv(job.input2, customer=pl.Int64, name=pl.String, region=pl.String, balance=pl.Int64)
    return orders.join(customers, on="customer").group_by("region").agg(pl.len(), pl.col("amount").sum())


def sort(job: Job) -> pl.LazyFrame:
    return csv(job.input, line=pl.String).sort("line")


def pagerank(job: Job) -> pl.LazyFrame:
    edges = materialize(csv(job.input, src=pl.Int64, dst=pl.Int64))
    degrees = materialize(edges.group_by("src").len("degree"))
    ranks = degrees.select("src", rank=pl.lit(1.0))
    for _ in range(ROUNDS):
        shares = ranks.join(degrees, on="src").select("src", share=pl.col("rank") / pl.col("degree"))
        received = edges.join(shares, on="src").group_by("dst").agg(pl.col("share").sum())
        ranks = materialize(received.select(src="dst", rank=0.15 + 0.85 * pl.col("share")))
    return ranks


WORKLOADS = {workload.__name__: workload for workload in (wordcount, groupby, join, sort, pagerank)}


def main() -> None:
    job = parse_job(WORKLOADS)
    os.environ["POLARS_MAX_THREADS"] = str(job.parallelism)
    if pl.thread_pool_size() != job.parallelism:  # also keeps loading Polars off the clock
        raise RuntimeError("Polars was loaded before its thread count was set")
    with timed(job):
        WORKLOADS[job.workload](job).sink_csv(
            job.part,
            include_header=False,
            quote_style="never",
            maintain_order=job.workload == "sort",
            engine="streaming",
        )


if __name__ == "__main__":
    main()
