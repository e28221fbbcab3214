"""Every workload in DuckDB's SQL. The stream jobs are batch queries with the same answer."""

import tempfile
from itertools import islice
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Database

from queries.job import Job, parse_job, timed

ROUNDS = 10
CLUSTERS = range(16)
AXES = [f"x{axis}" for axis in range(8)]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def csv(path: str, *names: str, **types: str) -> str:
    """A scan of the named columns, which are BIGINT unless `types` says otherwise."""
    columns = ", ".join(f"'{name}': '{types.get(name, 'BIGINT')}'" for name in names)
    plain = "delim=',', auto_detect=false, header=false, quote='', escape=''"
    return f"read_csv({literal(path)}, columns={{{columns}}}, {plain})"


def lines(job: Job) -> str:
    return csv(job.input, "line", line="VARCHAR")


def bids(job: Job) -> str:
    return csv(job.input, "auction", "bidder", "price", "ts")


def word_counts(job: Job) -> str:
    return f"""
        SELECT word, count(*) n
        FROM (SELECT unnest(string_split(replace(line, chr(9), ' '), ' ')) word FROM {lines(job)})
        WHERE word <> '' GROUP BY word"""


def save(db: Database, job: Job, query: str) -> None:
    db.execute(f"COPY ({query}) TO {literal(str(job.part))} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')")


def build_on_right_side(db: Database) -> None:
    """CSV scans have poor row estimates, so the optimizer might hash the larger side of a join."""
    db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")


def wordcount(db: Database, job: Job) -> None:
    save(db, job, word_counts(job))


def groupby(db: Database, job: Job) -> None:
    save(db, job, f"SELECT k, count(*), sum(v), min(v), max(v) FROM {csv(job.input, 'k', 'v')} GROUP BY k")


def join(db: Database, job: Job) -> None:
    orders = csv(job.input, "id", "customer", "amount", "day", day="VARCHAR")
    customers = csv(job.input2, "customer", "name", "region", "balance", name="VARCHAR", region="VARCHAR")
    query = f"SELECT region, count(*), sum(amount) FROM {orders} JOIN {customers} USING (customer) GROUP BY region"
    build_on_right_side(db)
    save(db, job, query)


def sort(db: Database, job: Job) -> None:
    save(db, job, f"SELECT line FROM {lines(job)} ORDER BY line")


def pagerank(db: Database, job: Job) -> None:
    db.execute(f"CREATE TABLE edges AS FROM {csv(job.input, 'src', 'dst')}")
    db.execute("CREATE TABLE degrees AS SELECT src vertex, count(*) degree FROM edges GROUP BY src")
    db.execute("CREATE TABLE ranks AS SELECT vertex, 1.0::DOUBLE score FROM degrees")
    for _ in range(ROUNDS):
        db.execute("""
            CREATE OR REPLACE TABLE ranks AS
            SELECT dst vertex, 0.15 + 0.85 * sum(part) score
            FROM edges JOIN (SELECT vertex, score / degree part FROM ranks JOIN degrees USING (vertex)) ON src = vertex
            GROUP BY dst""")
    save(db, job, "FROM ranks")


def kmeans(db: Database, job: Job) -> None:
    db.execute(f"CREATE TABLE points AS FROM {csv(job.input, *AXES, **dict.fromkeys(AXES, 'DOUBLE'))}")
    with Path(job.input).open() as points:
        centres = [[float(field) for field in line.split(",")] for line in islice(points, len(CLUSTERS))]
    for _ in range(ROUNDS):
        for cluster, *centre in db.execute(cluster_means(centres)).fetchall():
            centres[cluster] = centre
    job.part.write_text("".join(",".join(map(repr, [cluster, *centres[cluster]])) + "\n" for cluster in CLUSTERS))


def cluster_means(centres: list[list[float]]) -> str:
    scores = ", ".join(f"{distance_score(centres[cluster])} score{cluster}" for cluster in CLUSTERS)
    lowest = ", ".join(f"score{cluster}" for cluster in CLUSTERS)
    nearest = " ".join(f"WHEN score{cluster} = lowest THEN {cluster}" for cluster in CLUSTERS)
    means = ", ".join(f"avg({axis})" for axis in AXES)
    return f"""
        SELECT CASE {nearest} END nearest, {means}
        FROM (SELECT *, least({lowest}) lowest FROM (SELECT *, {scores} FROM points))
        GROUP BY nearest"""


def distance_score(centre: list[float]) -> str:
    """|c|^2 - 2 x.c, which ranks the centres as |x - c|^2 does, in fewer vector operations."""
    products = (f"{axis} * '{-2 * value!r}'::DOUBLE" for axis, value in zip(AXES, centre, strict=True))
    return " + ".join([f"'{sum(value * value for value in centre)!r}'::DOUBLE", *products])


def running_count(db: Database, job: Job) -> None:
    save(db, job, f"SELECT word, unnest(range(1000, n + 1, 1000)) FROM ({word_counts(job)}) WHERE n >= 1000")


def window(db: Database, job: Job) -> None:
    panes = f"SELECT ts // 2000 pane, auction, count(*) n, max(price) top FROM {bids(job)} GROUP BY ALL"
    query = f"""
        SELECT (pane + step) * 2000 window_end, auction, sum(n)::BIGINT, max(top)
        FROM ({panes}), range(1, 6) steps(step)
        GROUP BY window_end, auction"""
    save(db, job, query)


def session(db: Database, job: Job) -> None:
    numbered = f"""
        SELECT bidder, ts, lag(ts) OVER by_time previous, row_number() OVER by_time i,
               last_value(ts) OVER whole AS final, count(*) OVER whole total
        FROM {bids(job)}
        WINDOW by_time AS (PARTITION BY bidder ORDER BY ts),
               whole AS (PARTITION BY bidder ORDER BY ts ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"""
    # Keeps each session's first bid. The next one kept tells where the session ended.
    query = f"""
        SELECT bidder, ts, coalesce(lead(previous) OVER by_time, final) + 10000,
               coalesce(lead(i) OVER by_time, total + 1) - i
        FROM ({numbered})
        WHERE previous IS NULL OR ts - previous > 10000
        WINDOW by_time AS (PARTITION BY bidder ORDER BY ts)"""
    save(db, job, query)


def interval_join(db: Database, job: Job) -> None:
    auctions = csv(job.input2, "auction", "seller", "category", "reserve", "opened")
    query = f"""
        SELECT auction, category, bidder, price, ts
        FROM {bids(job)} bids JOIN {auctions} auctions USING (auction)
        WHERE ts BETWEEN opened AND opened + 10000 AND price >= reserve"""
    build_on_right_side(db)
    save(db, job, query)


WORKLOADS = {
    workload.__name__: workload
    for workload in (wordcount, groupby, join, sort, pagerank, kmeans, running_count, window, session, interval_join)
}


def main() -> None:
    job = parse_job(WORKLOADS)
    db = duckdb.connect(
        config={
            "threads": job.parallelism,
            "preserve_insertion_order": job.workload == "sort",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": tempfile.gettempdir(),
        }
    )
    db.execute("SET enable_progress_bar = false")
    with timed(job):
        WORKLOADS[job.workload](db, job)


if __name__ == "__main__":
    main()
