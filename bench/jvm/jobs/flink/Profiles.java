package jobs.flink;

import java.io.IOException;
import jobs.Fields;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/** A profile is the number of visits, and then seven traits. */
final class Profiles extends RichFlatMapFunction<Long, String> {
  private static final long serialVersionUID = 1L;

  private transient ValueState<long[]> state;

  static DataStream<String> rows(Job job) {
    return job.read(job.arguments().input(), Types.LONG, Fields::integer)
        .keyBy(user -> user, Types.LONG)
        .flatMap(new Profiles(), Types.STRING);
  }

  @Override
  public void open(OpenContext context) {
    state =
        getRuntimeContext().getState(new ValueStateDescriptor<>("profile", RecordTypes.LONG_ARRAY));
  }

  @Override
  public void flatMap(Long user, Collector<String> out) throws IOException {
    long[] profile = state.value();
    if (profile == null) {
      profile = new long[8];
    }
    long carried = user;
    for (int trait = 1; trait < profile.length; trait++) {
      carried += profile[trait] * 31;
      profile[trait] = carried;
    }
    profile[0]++;
    state.update(profile);
    if ((user + profile[0]) % 1000 == 0) {
      out.collect(user + "," + profile[0] + "," + (carried >>> 1));
    }
  }
}
