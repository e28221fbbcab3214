package jobs.flink;

import jobs.Fields;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

final class Join {
  private Join() {}

  static DataStream<String> rows(Job job) {
    DataStream<Tuple2<Long, Long>> orders =
        job.read(job.arguments().input(), RecordTypes.TWO_LONGS, Join::customerAndAmount);
    DataStream<Tuple2<Long, String>> customers =
        job.read(
            job.arguments().secondInput(),
            Types.TUPLE(Types.LONG, Types.STRING),
            Join::customerAndRegion);
    return orders
        .connect(customers)
        .keyBy(order -> order.f0, customer -> customer.f0, Types.LONG)
        .process(new HashJoin(), Types.<Tuple2<String, Long>>TUPLE(Types.STRING, Types.LONG))
        .keyBy(sale -> sale.f0, Types.STRING)
        .process(new CountAndSum(), Types.STRING);
  }

  private static Tuple2<Long, Long> customerAndAmount(Fields order) {
    return Tuple2.of(order.skip().integer(), order.integer());
  }

  private static Tuple2<Long, String> customerAndRegion(Fields customer) {
    return Tuple2.of(customer.integer(), customer.skip().string());
  }

  /** Gives each order's region and amount. Orders wait in state until their customer comes. */
  private static final class HashJoin
      extends KeyedCoProcessFunction<
          Long, Tuple2<Long, Long>, Tuple2<Long, String>, Tuple2<String, Long>> {
    private static final long serialVersionUID = 1L;

    private transient ValueState<String> region;
    private transient ListState<Long> waiting;

    @Override
    public void open(OpenContext context) {
      region = getRuntimeContext().getState(new ValueStateDescriptor<>("region", Types.STRING));
      waiting = getRuntimeContext().getListState(new ListStateDescriptor<>("waiting", Types.LONG));
    }

    @Override
    public void processElement1(
        Tuple2<Long, Long> order, Context context, Collector<Tuple2<String, Long>> out)
        throws Exception {
      String known = region.value();
      if (known == null) {
        waiting.add(order.f1);
      } else {
        out.collect(Tuple2.of(known, order.f1));
      }
    }

    @Override
    public void processElement2(
        Tuple2<Long, String> customer, Context context, Collector<Tuple2<String, Long>> out)
        throws Exception {
      region.update(customer.f1.intern());
      for (Long amount : waiting.get()) {
        out.collect(Tuple2.of(customer.f1, amount));
      }
      waiting.clear();
    }
  }

  private static final class CountAndSum extends Totals<String, Tuple2<String, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    long[] initial() {
      return new long[2];
    }

    @Override
    void add(long[] countAndSum, Tuple2<String, Long> sale) {
      countAndSum[0]++;
      countAndSum[1] += sale.f1;
    }
  }
}
