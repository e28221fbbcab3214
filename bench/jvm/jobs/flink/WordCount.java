package jobs.flink;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

final class WordCount extends Totals<String, String> {
  private static final long serialVersionUID = 1L;

  static DataStream<String> rows(Job job) {
    return job.words().process(new WordCount(), Types.STRING);
  }

  @Override
  long[] initial() {
    return new long[1];
  }

  @Override
  void add(long[] count, String word) {
    count[0]++;
  }
}
