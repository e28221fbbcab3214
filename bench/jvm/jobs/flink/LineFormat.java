package jobs.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * A splittable line format. The stock TextLineInputFormat gives a whole file to one reader, and the
 * stock assigners hand out splits in no useful order, which would make data late. Here small splits
 * go out in file order, so all readers move through event time together.
 */
final class LineFormat<T> implements StreamFormat<T> {
  private static final long serialVersionUID = 1L;

  private static final long SPLIT_SIZE = Long.getLong("bench.split", 4 << 20);

  private final TypeInformation<T> type;
  private final LineParser<T> parser;

  private LineFormat(TypeInformation<T> type, LineParser<T> parser) {
    this.type = type;
    this.parser = parser;
  }

  static <T> FileSource<T> source(String file, TypeInformation<T> type, LineParser<T> parser) {
    return FileSource.forRecordStreamFormat(new LineFormat<>(type, parser), new Path(file))
        .setFileEnumerator(() -> (paths, wanted) -> split(paths[0]))
        .setSplitAssigner(InOrderAssigner::new)
        .build();
  }

  private static List<FileSourceSplit> split(Path path) throws IOException {
    FileStatus file = path.getFileSystem().getFileStatus(path);
    List<FileSourceSplit> splits = new ArrayList<>();
    for (long offset = 0; offset < file.getLen(); offset += SPLIT_SIZE) {
      long size = Math.min(SPLIT_SIZE, file.getLen() - offset);
      splits.add(
          new FileSourceSplit(
              "s" + offset,
              file.getPath(),
              offset,
              size,
              file.getModificationTime(),
              file.getLen()));
    }
    return splits;
  }

  @Override
  public boolean isSplittable() {
    return true;
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return type;
  }

  @Override
  public Reader<T> createReader(
      Configuration settings, FSDataInputStream in, long fileSize, long splitEnd)
      throws IOException {
    return new LineReader<>(in, splitEnd, parser);
  }

  @Override
  public Reader<T> restoreReader(
      Configuration settings, FSDataInputStream in, long offset, long fileSize, long splitEnd) {
    throw new UnsupportedOperationException(
        "positions are record counts, which createReader serves");
  }
}
