package jobs.flink;

import java.time.Duration;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.OutputTag;

/** A bid is (auction, price, time), and a pane is (auction, count, top price). */
final class SlidingWindow {
  private static final Duration SIZE = Duration.ofSeconds(10);
  private static final Duration SLIDE = Duration.ofSeconds(2);
  private static final int COUNT = 0;
  private static final int TOP_PRICE = 1;

  private SlidingWindow() {}

  static DataStream<String> rows(Job job) {
    return slide(bids(job), new SummarizeBids());
  }

  /** Slices by hand, as Flink SQL does: tumbling panes feed the sliding window. */
  static DataStream<String> rowsFromPanes(Job job) {
    OutputTag<Tuple3<Long, Long, Long>> late = new OutputTag<>("late", RecordTypes.THREE_LONGS);
    WindowFunction<long[], Tuple3<Long, Long, Long>, Long, TimeWindow> toPane =
        (auction, window, results, out) -> {
          long[] summary = results.iterator().next();
          out.collect(Tuple3.of(auction, summary[COUNT], summary[TOP_PRICE]));
        };
    SingleOutputStreamOperator<Tuple3<Long, Long, Long>> panes =
        bids(job)
            .keyBy(bid -> bid.f0, Types.LONG)
            .window(TumblingEventTimeWindows.of(SLIDE))
            .sideOutputLateData(late)
            .aggregate(
                new SummarizeBids(), toPane, RecordTypes.LONG_ARRAY, RecordTypes.THREE_LONGS);
    LateRecords.count(panes.getSideOutput(late));
    return slide(panes, new SummarizePanes());
  }

  private static DataStream<Tuple3<Long, Long, Long>> bids(Job job) {
    return job.events(
        job.arguments().input(),
        RecordTypes.THREE_LONGS,
        bid -> Tuple3.of(bid.integer(), bid.skip().integer(), bid.integer()));
  }

  private static DataStream<String> slide(
      DataStream<Tuple3<Long, Long, Long>> records, Summarize summarize) {
    OutputTag<Tuple3<Long, Long, Long>> late = new OutputTag<>("late", RecordTypes.THREE_LONGS);
    WindowFunction<long[], String, Long, TimeWindow> toRow =
        (auction, window, results, out) -> {
          long[] summary = results.iterator().next();
          out.collect(
              window.getEnd() + "," + auction + "," + summary[COUNT] + "," + summary[TOP_PRICE]);
        };
    SingleOutputStreamOperator<String> rows =
        records
            .keyBy(record -> record.f0, Types.LONG)
            .window(SlidingEventTimeWindows.of(SIZE, SLIDE))
            .sideOutputLateData(late)
            .aggregate(summarize, toRow, RecordTypes.LONG_ARRAY, Types.STRING);
    LateRecords.count(rows.getSideOutput(late));
    return rows;
  }

  private abstract static class Summarize
      implements AggregateFunction<Tuple3<Long, Long, Long>, long[], long[]> {
    private static final long serialVersionUID = 1L;

    static long[] include(long[] summary, long count, long price) {
      summary[COUNT] += count;
      summary[TOP_PRICE] = Math.max(summary[TOP_PRICE], price);
      return summary;
    }

    @Override
    public long[] createAccumulator() {
      return new long[2];
    }

    @Override
    public long[] getResult(long[] summary) {
      return summary;
    }

    @Override
    public long[] merge(long[] summary, long[] other) {
      return include(summary, other[COUNT], other[TOP_PRICE]);
    }
  }

  private static final class SummarizeBids extends Summarize {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] add(Tuple3<Long, Long, Long> bid, long[] summary) {
      return include(summary, 1, bid.f1);
    }
  }

  private static final class SummarizePanes extends Summarize {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] add(Tuple3<Long, Long, Long> pane, long[] summary) {
      return include(summary, pane.f1, pane.f2);
    }
  }
}
