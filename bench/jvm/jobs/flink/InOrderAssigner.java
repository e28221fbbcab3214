package jobs.flink;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;

/** Hands out the splits of one file from first to last. */
final class InOrderAssigner implements FileSplitAssigner {
  private final Queue<FileSourceSplit> remaining =
      new PriorityQueue<>(Comparator.comparingLong(FileSourceSplit::offset));

  InOrderAssigner(Collection<FileSourceSplit> splits) {
    remaining.addAll(splits);
  }

  @Override
  public Optional<FileSourceSplit> getNext(String host) {
    return Optional.ofNullable(remaining.poll());
  }

  @Override
  public void addSplits(Collection<FileSourceSplit> splits) {
    remaining.addAll(splits);
  }

  @Override
  public Collection<FileSourceSplit> remainingSplits() {
    return new ArrayList<>(remaining);
  }
}
