package jobs.flink;

import java.time.Duration;
import jobs.Arguments;
import jobs.Fields;
import jobs.Words;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** What every workload starts from. Its records carry only the columns that the workload uses. */
record Job(StreamExecutionEnvironment flink, Arguments arguments) {
  private static final Duration DISORDER = Duration.ofMillis(Long.getLong("bench.disorder", 2000));

  <T> DataStream<T> read(String file, TypeInformation<T> type, LineParser<T> parser) {
    return flink.fromSource(
        LineFormat.source(file, type, parser), WatermarkStrategy.noWatermarks(), "lines");
  }

  /** Reads tuples whose last field is the event time. */
  <T extends Tuple> DataStream<T> events(
      String file, TypeInformation<T> type, LineParser<T> parser) {
    int timeField = type.getArity() - 1;
    WatermarkStrategy<T> watermarks =
        WatermarkStrategy.<T>forBoundedOutOfOrderness(DISORDER)
            .withTimestampAssigner((event, previous) -> event.<Long>getField(timeField));
    return flink.fromSource(LineFormat.source(file, type, parser), watermarks, "events");
  }

  KeyedStream<String, String> words() {
    return read(arguments.input(), Types.STRING, Fields::rest)
        .flatMap(
            (String line, Collector<String> out) -> Words.forEach(line, out::collect), Types.STRING)
        .keyBy(word -> word, Types.STRING);
  }
}
