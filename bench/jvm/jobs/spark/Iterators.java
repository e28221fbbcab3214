package jobs.spark;

import java.util.Iterator;
import java.util.function.Function;

final class Iterators {
  private Iterators() {}

  /** A lazy view. Unlike a stream's iterator, it buffers nothing. */
  static <T, R> Iterator<R> map(Iterator<T> source, Function<T, R> function) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return source.hasNext();
      }

      @Override
      public R next() {
        return function.apply(source.next());
      }
    };
  }
}
