package jobs.spark;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jobs.Fields;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

final class Join {
  private Join() {}

  static void run(Job job) {
    saveByRegion(
        job, regions(job).join(amounts(job), job.reduceTasks(16)).mapToPair(match -> match._2));
  }

  /** Broadcasts the customers, so that the orders need no shuffle. */
  static void runWithBroadcast(Job job) {
    Broadcast<Map<Long, String>> broadcast = job.spark().broadcast(collectRegions(job));
    JavaPairRDD<String, Long> joined =
        amounts(job)
            .mapPartitionsToPair(orders -> {
              Map<Long, String> regions = broadcast.value();
              return Iterators.map(orders, order -> new Tuple2<>(regions.get(order._1), order._2));
            });
    saveByRegion(job, joined.filter(order -> order._1 != null));
  }

  /** The customer and amount of each order. */
  private static JavaPairRDD<Long, Long> amounts(Job job) {
    return job.lines(job.arguments().input())
        .mapToPair(line -> {
          Fields fields = Job.fields(line).skip();
          return new Tuple2<>(fields.integer(), fields.integer());
        });
  }

  /** Each customer's region. */
  private static JavaPairRDD<Long, String> regions(Job job) {
    return job.lines(job.arguments().secondInput())
        .mapToPair(line -> {
          Fields fields = Job.fields(line);
          return new Tuple2<>(fields.integer(), fields.skip().string());
        });
  }

  private static Map<Long, String> collectRegions(Job job) {
    List<Tuple2<Long, String>> customers = regions(job).collect();
    Map<Long, String> regions = new HashMap<>(customers.size() * 2);
    Map<String, String> interned = new HashMap<>();
    for (Tuple2<Long, String> customer : customers) {
      regions.put(customer._1, interned.computeIfAbsent(customer._2, name -> name));
    }
    return regions;
  }

  private static void saveByRegion(Job job, JavaPairRDD<String, Long> amounts) {
    job.save(
        amounts
            .combineByKey(Stats::of, Stats::add, Stats::merge, job.arguments().parallelism())
            .map(region -> region._2.totalsRow(region._1)));
  }
}
