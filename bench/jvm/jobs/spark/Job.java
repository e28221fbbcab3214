package jobs.spark;

import jobs.Arguments;
import jobs.Fields;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** What every workload starts from. It stays on the driver, so tasks must not capture it. */
record Job(JavaSparkContext spark, Arguments arguments) {
  /** One task per core, unless -Dbench.maps gives another number. */
  int mapTasks() {
    return arguments.parallelism() * Integer.getInteger("bench.maps", 1);
  }

  /** So many tasks per core, unless -Dbench.reduces gives another number. */
  int reduceTasks(int perCore) {
    return arguments.parallelism() * Integer.getInteger("bench.reduces", perCore);
  }

  JavaRDD<String> text() {
    return spark.textFile(arguments.input(), mapTasks());
  }

  /** Lines as raw bytes, which spares the decoding that textFile does. */
  JavaPairRDD<LongWritable, Text> lines(String path) {
    return spark.hadoopFile(
        path, TextInputFormat.class, LongWritable.class, Text.class, mapTasks());
  }

  /** The input, as lines of two integers. */
  JavaPairRDD<Long, Long> pairs() {
    return lines(arguments.input())
        .mapToPair(line -> {
          Fields fields = fields(line);
          return new Tuple2<>(fields.integer(), fields.integer());
        });
  }

  void save(JavaRDD<String> rows) {
    rows.saveAsTextFile(arguments.output());
  }

  static Fields fields(Tuple2<LongWritable, Text> line) {
    return new Fields(line._2.getBytes(), 0, line._2.getLength());
  }
}
