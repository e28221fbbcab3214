package jobs.flink;

import java.io.IOException;
import java.util.Arrays;
import jobs.Fields;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;

/** Reads the lines that start inside one split. */
final class LineReader<T> implements StreamFormat.Reader<T> {
  private final FSDataInputStream in;
  private final long splitEnd;
  private final LineParser<T> parser;
  private byte[] buffer = new byte[1 << 16];
  private long bufferOffset; // in the file
  private int position;
  private int limit;

  LineReader(FSDataInputStream in, long splitEnd, LineParser<T> parser) throws IOException {
    this.in = in;
    this.splitEnd = splitEnd;
    this.parser = parser;
    if (in.getPos() > 0) {
      // The line that holds the byte before this split belongs to an earlier one.
      bufferOffset = in.getPos() - 1;
      in.seek(bufferOffset);
      position = findLineEnd() + 1;
    }
  }

  @Override
  public T read() throws IOException {
    if (bufferOffset + position >= splitEnd) {
      return null;
    }
    int end = findLineEnd();
    Fields line = new Fields(buffer, position, end);
    position = end + 1;
    return parser.parse(line);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** May move the line within the buffer, and so change the position. */
  private int findLineEnd() throws IOException {
    int searched = 0;
    do {
      for (int i = position + searched; i < limit; i++) {
        if (buffer[i] == '\n') {
          return i;
        }
      }
      searched = limit - position;
    } while (refill());
    return limit;
  }

  /** Keeps the unread bytes and adds more. Returns false at the end of the file. */
  private boolean refill() throws IOException {
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    bufferOffset += position;
    limit -= position;
    position = 0;
    if (limit == buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * limit);
    }
    int count = in.read(buffer, limit, buffer.length - limit);
    if (count < 0) {
      return false;
    }
    limit += count;
    return true;
  }
}
