package jobs.spark;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import jobs.Words;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import scala.Tuple2;

final class WordCount {
  private WordCount() {}

  static void run(Job job) {
    save(job, job.text().flatMapToPair(WordCount::ones).reduceByKey(Long::sum, job.reduceTasks(2)));
  }

  /** Counts each partition in a plain hash map, in place of Spark's map-side combiner. */
  static void runWithOwnTable(Job job) {
    HashPartitioner partitioner = new HashPartitioner(job.reduceTasks(2));
    save(
        job,
        job.text()
            .mapPartitionsToPair(WordCount::countPartition)
            .combineByKey(count -> count, Long::sum, Long::sum, partitioner, false, null));
  }

  private static Iterator<Tuple2<String, Long>> ones(String line) {
    List<Tuple2<String, Long>> ones = new ArrayList<>(24);
    Words.forEach(line, word -> ones.add(new Tuple2<>(word, 1L)));
    return ones.iterator();
  }

  private static Iterator<Tuple2<String, Long>> countPartition(Iterator<String> lines) {
    Map<String, long[]> counts = new HashMap<>(1 << 21);
    while (lines.hasNext()) {
      Words.forEach(lines.next(), word -> counts.computeIfAbsent(word, key -> new long[1])[0]++);
    }
    return counts.entrySet().stream()
        .map(entry -> new Tuple2<>(entry.getKey(), entry.getValue()[0]))
        .iterator();
  }

  private static void save(Job job, JavaPairRDD<String, Long> counts) {
    job.save(counts.map(count -> count._1 + "," + count._2));
  }
}
