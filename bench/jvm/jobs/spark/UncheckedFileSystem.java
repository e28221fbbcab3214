package jobs.spark;

import org.apache.hadoop.fs.LocalFileSystem;

/** The local file system without its .crc side files. Hadoop creates it by name. */
public final class UncheckedFileSystem extends LocalFileSystem {
  public UncheckedFileSystem() {
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }
}
