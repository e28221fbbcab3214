package jobs.spark;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.TextOutputFormat;
import scala.Tuple2;

final class Sort {
  private static final int KEY_SIZE = 10;

  private Sort() {}

  static void run(Job job) {
    job.lines(job.arguments().input())
        .mapToPair(line -> split(line._2))
        .sortByKey(true, job.reduceTasks(16))
        .mapPartitionsToPair(Sort::rejoin)
        .saveAsHadoopFile(
            job.arguments().output(), NullWritable.class, Text.class, TextOutputFormat.class);
  }

  /** Latin-1 keeps one byte per character, so the keys sort in byte order. */
  private static Tuple2<String, byte[]> split(Text line) {
    String key = new String(line.getBytes(), 0, KEY_SIZE, StandardCharsets.ISO_8859_1);
    return new Tuple2<>(key, Arrays.copyOfRange(line.getBytes(), KEY_SIZE, line.getLength()));
  }

  /** Reuses one row, as the writer is done with each before it asks for the next. */
  private static Iterator<Tuple2<NullWritable, Text>> rejoin(
      Iterator<Tuple2<String, byte[]>> records) {
    Tuple2<NullWritable, Text> row = new Tuple2<>(NullWritable.get(), new Text());
    return Iterators.map(
        records,
        record -> {
          row._2.set(record._1.getBytes(StandardCharsets.ISO_8859_1));
          row._2.append(record._2, 0, record._2.length);
          return row;
        });
  }
}
