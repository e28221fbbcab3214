package jobs.flink;

import java.time.Duration;
import jobs.Fields;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.OutputTag;

/** A bid is (bidder, time). */
final class Session {
  private static final Duration GAP = Duration.ofSeconds(10);

  private Session() {}

  static DataStream<String> rows(Job job) {
    OutputTag<Tuple2<Long, Long>> late = new OutputTag<>("late", RecordTypes.TWO_LONGS);
    WindowFunction<Long, String, Long, TimeWindow> toRow =
        (bidder, window, counts, out) -> {
          long count = counts.iterator().next();
          out.collect(bidder + "," + window.getStart() + "," + window.getEnd() + "," + count);
        };
    SingleOutputStreamOperator<String> rows =
        job.events(job.arguments().input(), RecordTypes.TWO_LONGS, Session::parse)
            .keyBy(bid -> bid.f0, Types.LONG)
            .window(EventTimeSessionWindows.withGap(GAP))
            .sideOutputLateData(late)
            .aggregate(new Count(), toRow, RecordTypes.LONG_ARRAY, Types.STRING);
    LateRecords.count(rows.getSideOutput(late));
    return rows;
  }

  private static Tuple2<Long, Long> parse(Fields bid) {
    return Tuple2.of(bid.skip().integer(), bid.skip().integer());
  }

  /** Counts in an array, which spares boxing a number for each bid. */
  private static final class Count implements AggregateFunction<Tuple2<Long, Long>, long[], Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[1];
    }

    @Override
    public long[] add(Tuple2<Long, Long> bid, long[] count) {
      count[0]++;
      return count;
    }

    @Override
    public Long getResult(long[] count) {
      return count[0];
    }

    @Override
    public long[] merge(long[] count, long[] other) {
      count[0] += other[0];
      return count;
    }
  }
}
