package jobs.flink;

import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Folds each key's records into an array, and writes "key,a,b,..." when the input ends. */
abstract class Totals<K, T> extends KeyedProcessFunction<K, T, String> {
  private static final long serialVersionUID = 1L;

  private transient ValueState<long[]> state;

  abstract long[] initial();

  abstract void add(long[] totals, T record);

  @Override
  public void open(OpenContext context) {
    state =
        getRuntimeContext().getState(new ValueStateDescriptor<>("totals", RecordTypes.LONG_ARRAY));
  }

  @Override
  public void processElement(T record, Context context, Collector<String> out) throws IOException {
    long[] totals = state.value();
    if (totals == null) {
      totals = initial();
      state.update(totals);
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
    }
    add(totals, record); // heap state can be changed in place
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<String> out) throws IOException {
    StringBuilder row = new StringBuilder().append(context.getCurrentKey());
    for (long total : state.value()) {
      row.append(',').append(total);
    }
    out.collect(row.toString());
  }
}
