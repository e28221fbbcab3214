package jobs.spark;

import org.apache.spark.HashPartitioner;

final class GroupBy {
  private GroupBy() {}

  static void run(Job job) {
    // Off unless -Dbench.combine=true: with few rows per key, it saves less than it costs.
    boolean combineBeforeShuffle = Boolean.getBoolean("bench.combine");
    HashPartitioner partitioner = new HashPartitioner(job.reduceTasks(16));
    job.save(
        job.pairs()
            .combineByKey(
                Stats::of, Stats::add, Stats::merge, partitioner, combineBeforeShuffle, null)
            .map(group -> group._2.fullRow(group._1)));
  }
}
