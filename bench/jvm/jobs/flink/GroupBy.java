package jobs.flink;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;

final class GroupBy extends Totals<Long, Tuple2<Long, Long>> {
  private static final long serialVersionUID = 1L;

  private static final int COUNT = 0;
  private static final int SUM = 1;
  private static final int MIN = 2;
  private static final int MAX = 3;

  static DataStream<String> rows(Job job) {
    return job.read(
            job.arguments().input(),
            RecordTypes.TWO_LONGS,
            line -> Tuple2.of(line.integer(), line.integer()))
        .keyBy(pair -> pair.f0, Types.LONG)
        .process(new GroupBy(), Types.STRING);
  }

  @Override
  long[] initial() {
    return new long[] {0, 0, Long.MAX_VALUE, Long.MIN_VALUE};
  }

  @Override
  void add(long[] totals, Tuple2<Long, Long> pair) {
    long value = pair.f1;
    totals[COUNT]++;
    totals[SUM] += value;
    totals[MIN] = Math.min(totals[MIN], value);
    totals[MAX] = Math.max(totals[MAX], value);
  }
}
