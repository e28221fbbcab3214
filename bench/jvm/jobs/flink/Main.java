package jobs.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jobs.Arguments;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/** Runs a workload on Flink's DataStream API, in a cluster inside this process. */
public final class Main {
  private static final String OVERRIDE_PREFIX = "flink.";
  private static final List<String> ADDRESS_SETTINGS =
      List.of(
          "rest.address",
          "rest.bind-address",
          "jobmanager.rpc.address",
          "jobmanager.bind-host",
          "taskmanager.host",
          "taskmanager.bind-host");

  private Main() {}

  public static void main(String[] words) throws Exception {
    Arguments arguments = Arguments.parse(words);
    StreamExecutionEnvironment flink =
        StreamExecutionEnvironment.createLocalEnvironment(
            arguments.parallelism(), configure(arguments));
    rows(new Job(flink, arguments)).map(new CheckpointCounter()).sinkTo(sink(arguments.output()));
    double seconds = flink.execute(arguments.job()).getNetRuntime() / 1e3;
    long late = LateRecords.total();
    System.out.println("METRICS job_s=" + seconds + " late=" + late);
    if (arguments.checkpoints()) {
      System.out.println("METRICS checkpoints=" + CheckpointCounter.total());
    }
    System.exit(late == 0 ? 0 : 3);
  }

  private static DataStream<String> rows(Job job) {
    String name = job.arguments().job();
    return switch (name) {
      case "wordcount" -> WordCount.rows(job);
      case "groupby" -> GroupBy.rows(job);
      case "join" -> Join.rows(job);
      case "running_count" -> RunningCount.rows(job);
      case "window" -> SlidingWindow.rows(job);
      case "window-hand" -> SlidingWindow.rowsFromPanes(job);
      case "session" -> Session.rows(job);
      case "interval_join" -> IntervalJoin.rows(job);
      case "profiles_uniform", "profiles_zipf" -> Profiles.rows(job);
      default -> throw new IllegalArgumentException("unknown job: " + name);
    };
  }

  private static FileSink<String> sink(String folder) {
    return FileSink.forRowFormat(new Path(folder), new SimpleStringEncoder<String>())
        .withBucketAssigner(new BasePathBucketAssigner<>())
        .withRollingPolicy(OnCheckpointRollingPolicy.build())
        .build();
  }

  /** -Dflink.KEY=VALUE overrides any setting. */
  private static Configuration configure(Arguments arguments) {
    Map<String, String> settings = new HashMap<>();
    ADDRESS_SETTINGS.forEach(key -> settings.put(key, "127.0.0.1"));
    settings.put("rest.bind-port", "0");
    // For the batch jobs too, because BATCH mode sorts by key.
    settings.put("execution.runtime-mode", "STREAMING");
    settings.put("pipeline.object-reuse", "true");
    settings.put("pipeline.generic-types", "false"); // fail rather than fall back to Kryo
    settings.put("pipeline.auto-watermark-interval", "20 ms");
    settings.put("state.backend.type", "hashmap");
    if (arguments.job().startsWith("profiles")) {
      settings.put("state.backend.type", "rocksdb");
      settings.put(
          "taskmanager.memory.managed.size", arguments.required("--memory").replace("iB", "b"));
      settings.put("execution.checkpointing.incremental", "true");
      // Without these, whole indexes thrash the cache, which is many times slower.
      settings.put("state.backend.rocksdb.memory.partitioned-index-filters", "true");
      settings.put("state.backend.rocksdb.use-bloom-filter", "true");
    }
    settings.put("restart-strategy.type", "none");
    if (arguments.checkpoints()) {
      settings.put(
          "execution.checkpointing.dir", "file://" + arguments.required("--checkpoint-dir"));
      settings.put("execution.checkpointing.interval", arguments.required("--checkpoint-interval"));
    }
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith(OVERRIDE_PREFIX)) {
        settings.put(name.substring(OVERRIDE_PREFIX.length()), System.getProperty(name));
      }
    }
    return Configuration.fromMap(settings);
  }
}
