package jobs.flink;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Counts the records that came after their watermark, which would make the output wrong. */
final class LateRecords {
  private static final AtomicLong TOTAL = new AtomicLong();

  private LateRecords() {}

  static <T> void count(DataStream<T> late) {
    late.filter(record -> {
      TOTAL.incrementAndGet();
      return false;
    });
  }

  static long total() {
    return TOTAL.get();
  }
}
