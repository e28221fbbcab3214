package jobs.flink;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;

/** Passes rows on, and counts completed checkpoints. All tasks share this process. */
final class CheckpointCounter implements MapFunction<String, String>, CheckpointListener {
  private static final long serialVersionUID = 1L;

  private static final Set<Long> COMPLETED = ConcurrentHashMap.newKeySet();

  static int total() {
    return COMPLETED.size();
  }

  @Override
  public String map(String row) {
    return row;
  }

  @Override
  public void notifyCheckpointComplete(long id) {
    COMPLETED.add(id);
  }
}
