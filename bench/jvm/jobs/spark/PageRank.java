package jobs.spark;

import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

final class PageRank {
  private static final int ROUNDS = 10;

  private PageRank() {}

  static void run(Job job) {
    // Every step shares the partitioner, so the links are shuffled only once.
    HashPartitioner partitioner = new HashPartitioner(job.reduceTasks(2));
    JavaPairRDD<Long, long[]> links =
        job.pairs()
            .groupByKey(partitioner)
            .mapValues(PageRank::toArray)
            .persist(StorageLevel.MEMORY_ONLY());
    JavaPairRDD<Long, Double> ranks = links.mapValues(targets -> 1.0);
    for (int round = 0; round < ROUNDS; round++) {
      ranks =
          links
              .join(ranks, partitioner)
              .flatMapToPair(vertex -> shares(vertex._2._1, vertex._2._2))
              .reduceByKey(partitioner, Double::sum)
              .mapValues(sum -> 0.15 + 0.85 * sum);
    }
    job.save(ranks.map(rank -> rank._1 + "," + rank._2));
  }

  private static long[] toArray(Iterable<Long> values) {
    long[] array = new long[8];
    int size = 0;
    for (long value : values) {
      if (size == array.length) {
        array = Arrays.copyOf(array, 2 * size);
      }
      array[size++] = value;
    }
    return Arrays.copyOf(array, size);
  }

  private static Iterator<Tuple2<Long, Double>> shares(long[] targets, double rank) {
    Double share = rank / targets.length; // boxed once for all the targets
    return new Iterator<>() {
      private int index;

      @Override
      public boolean hasNext() {
        return index < targets.length;
      }

      @Override
      public Tuple2<Long, Double> next() {
        return new Tuple2<>(targets[index++], share);
      }
    };
  }
}
