package jobs.spark;

import java.util.function.Consumer;
import jobs.Arguments;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs a batch workload on Spark's RDD API. A "-hand" job bypasses the operator under test. */
public final class Main {
  private Main() {}

  public static void main(String[] words) {
    Arguments arguments = Arguments.parse(words);
    Consumer<Job> workload = workload(arguments.job());
    try (JavaSparkContext spark = new JavaSparkContext(configure(arguments))) {
      long start = System.nanoTime();
      workload.accept(new Job(spark, arguments));
      System.out.println("METRICS job_s=" + (System.nanoTime() - start) / 1e9);
    }
    System.exit(0);
  }

  private static Consumer<Job> workload(String name) {
    return switch (name) {
      case "wordcount" -> WordCount::run;
      case "wordcount-hand" -> WordCount::runWithOwnTable;
      case "groupby" -> GroupBy::run;
      case "join" -> Join::run;
      case "join-hand" -> Join::runWithBroadcast;
      case "sort" -> Sort::run;
      case "pagerank" -> PageRank::run;
      case "kmeans" -> KMeans::run;
      default -> throw new IllegalArgumentException("unknown job: " + name);
    };
  }

  private static SparkConf configure(Arguments arguments) {
    return new SparkConf()
        .setAppName(arguments.job())
        .setMaster("local[" + arguments.parallelism() + "]")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.ui.showConsoleProgress", "false")
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .set("spark.kryo.referenceTracking", "false")
        .set("spark.kryoserializer.buffer.max", "1g")
        .registerKryoClasses(
            new Class<?>[] {long[].class, int[].class, double[].class, Stats.class})
        // Everything stays on one machine, where compression and checksums only cost time.
        .set("spark.shuffle.compress", "false")
        .set("spark.shuffle.spill.compress", "false")
        .set("spark.broadcast.compress", "false")
        .set("spark.shuffle.checksum.enabled", "false")
        .set("spark.shuffle.file.buffer", "256k")
        .set("spark.memory.fraction", "0.8")
        .set("spark.locality.wait", "0")
        .set("spark.driver.maxResultSize", "0")
        .set("spark.hadoop.fs.file.impl", UncheckedFileSystem.class.getName())
        .set("spark.hadoop.fs.local.block.size", Long.toString(1L << 40))
        .set("spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version", "2");
  }
}
