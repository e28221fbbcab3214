package jobs.spark;

import java.io.Serializable;

/** The count, sum and range of some values. Changed in place, to spare allocations. */
final class Stats implements Serializable {
  private static final long serialVersionUID = 1L;

  private long count;
  private long sum;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;

  static Stats of(long value) {
    return new Stats().add(value);
  }

  Stats add(long value) {
    count++;
    sum += value;
    min = Math.min(min, value);
    max = Math.max(max, value);
    return this;
  }

  Stats merge(Stats other) {
    count += other.count;
    sum += other.sum;
    min = Math.min(min, other.min);
    max = Math.max(max, other.max);
    return this;
  }

  String totalsRow(String key) {
    return key + "," + count + "," + sum;
  }

  String fullRow(long key) {
    return key + "," + count + "," + sum + "," + min + "," + max;
  }
}
