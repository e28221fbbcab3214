package jobs.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import jobs.Fields;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;

/** Sums each partition on its own, as MLlib does. */
final class KMeans {
  private static final int ROUNDS = 10;
  private static final int CLUSTERS = 16;
  private static final int AXES = 8;

  /** A flat array of sums holds, for each cluster, one sum per axis and then the count. */
  private static final int STRIDE = AXES + 1;

  private KMeans() {}

  static void run(Job job) {
    JavaRDD<double[]> parsed =
        job.lines(job.arguments().input()).map(line -> parse(Job.fields(line)));
    double[][] centres = parsed.take(CLUSTERS).toArray(new double[0][]);
    JavaRDD<double[]> points = parsed.persist(StorageLevel.MEMORY_ONLY());
    for (int round = 0; round < ROUNDS; round++) {
      double[] sums =
          points.mapPartitions(part -> List.of(sum(part, centres)).iterator()).reduce(KMeans::add);
      move(centres, sums);
    }
    job.save(job.spark().parallelize(rows(centres), 1));
  }

  private static double[] parse(Fields fields) {
    double[] point = new double[AXES];
    for (int axis = 0; axis < AXES; axis++) {
      point[axis] = fields.decimal();
    }
    return point;
  }

  private static double[] sum(Iterator<double[]> points, double[][] centres) {
    double[] sums = new double[CLUSTERS * STRIDE];
    while (points.hasNext()) {
      double[] point = points.next();
      int base = nearest(point, centres) * STRIDE;
      for (int axis = 0; axis < AXES; axis++) {
        sums[base + axis] += point[axis];
      }
      sums[base + AXES]++;
    }
    return sums;
  }

  private static int nearest(double[] point, double[][] centres) {
    int nearest = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
      double[] centre = centres[cluster];
      double distance = 0;
      for (int axis = 0; axis < AXES; axis++) {
        double difference = point[axis] - centre[axis];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = cluster;
      }
    }
    return nearest;
  }

  private static double[] add(double[] total, double[] part) {
    for (int i = 0; i < total.length; i++) {
      total[i] += part[i];
    }
    return total;
  }

  private static void move(double[][] centres, double[] sums) {
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
      int base = cluster * STRIDE;
      double count = sums[base + AXES];
      if (count > 0) {
        Arrays.setAll(centres[cluster], axis -> sums[base + axis] / count);
      }
    }
  }

  private static List<String> rows(double[][] centres) {
    List<String> rows = new ArrayList<>();
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
      StringBuilder row = new StringBuilder().append(cluster);
      for (double coordinate : centres[cluster]) {
        row.append(',').append(coordinate);
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
