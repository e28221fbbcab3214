package jobs;

import java.nio.charset.StandardCharsets;

/** A cursor over one well-formed line of comma-separated fields. Only strings allocate. */
public final class Fields {
  private final byte[] bytes;
  private final int end;
  private int position;

  public Fields(byte[] bytes, int from, int end) {
    this.bytes = bytes;
    this.position = from;
    this.end = end;
  }

  public Fields skip() {
    while (position < end && bytes[position] != ',') {
      position++;
    }
    position++;
    return this;
  }

  public String string() {
    int from = position;
    skip();
    return new String(bytes, from, position - 1 - from, StandardCharsets.UTF_8);
  }

  /** The rest of the line, commas included. */
  public String rest() {
    return new String(bytes, position, end - position, StandardCharsets.UTF_8);
  }

  public long integer() {
    boolean negative = bytes[position] == '-';
    int i = position + (negative ? 1 : 0);
    long value = 0;
    for (; i < end && bytes[i] != ','; i++) {
      value = value * 10 + (bytes[i] - '0');
    }
    position = i + 1;
    return negative ? -value : value;
  }

  /** A plain decimal of up to 15 digits, correctly rounded. */
  public double decimal() {
    boolean negative = bytes[position] == '-';
    int i = position + (negative ? 1 : 0);
    long digits = 0;
    long divisor = 1;
    for (; i < end && bytes[i] >= '0'; i++) {
      digits = digits * 10 + (bytes[i] - '0');
    }
    if (i < end && bytes[i] == '.') {
      for (i++; i < end && bytes[i] >= '0'; i++) {
        digits = digits * 10 + (bytes[i] - '0');
        divisor *= 10;
      }
    }
    position = i + 1;
    return (double) (negative ? -digits : digits) / divisor;
  }
}
