package jobs;

import java.util.function.Consumer;

/** Splits at ASCII whitespace, without the cost of a regular expression. */
public final class Words {
  private Words() {}

  public static void forEach(String line, Consumer<String> action) {
    int length = line.length();
    int from = 0;
    for (int i = 0; i < length; i++) {
      if (isSpace(line.charAt(i))) {
        if (i > from) {
          action.accept(line.substring(from, i));
        }
        from = i + 1;
      }
    }
    if (length > from) {
      action.accept(line.substring(from));
    }
  }

  private static boolean isSpace(char c) {
    return c <= ' ' && (c == ' ' || (c >= '\t' && c <= '\r'));
  }
}
