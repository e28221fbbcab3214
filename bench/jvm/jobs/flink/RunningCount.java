package jobs.flink;

import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

final class RunningCount extends RichFlatMapFunction<String, String> {
  private static final long serialVersionUID = 1L;

  private transient ValueState<long[]> state;

  static DataStream<String> rows(Job job) {
    return job.words().flatMap(new RunningCount(), Types.STRING);
  }

  @Override
  public void open(OpenContext context) {
    state =
        getRuntimeContext().getState(new ValueStateDescriptor<>("count", RecordTypes.LONG_ARRAY));
  }

  @Override
  public void flatMap(String word, Collector<String> out) throws IOException {
    // Heap state copies on read during a snapshot, so changing it in place is safe.
    long[] count = state.value();
    if (count == null) {
      count = new long[1];
      state.update(count);
    }
    count[0]++;
    if (count[0] % 1000 == 0) {
      out.collect(word + "," + count[0]);
    }
  }
}
