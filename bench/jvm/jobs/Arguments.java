package jobs;

import java.util.HashMap;
import java.util.Map;

/** A job's command line: its name, then options that each have a value. */
public record Arguments(String job, Map<String, String> options) {
  public static Arguments parse(String[] words) {
    Map<String, String> options = new HashMap<>();
    for (int i = 1; i + 1 < words.length; i += 2) {
      options.put(words[i], words[i + 1]);
    }
    return new Arguments(words[0], Map.copyOf(options));
  }

  public String input() {
    return required("--input");
  }

  public String secondInput() {
    return required("--input2");
  }

  public String output() {
    return required("--output");
  }

  public int parallelism() {
    return Integer.parseInt(required("--parallelism"));
  }

  public boolean checkpoints() {
    return options.containsKey("--checkpoint-dir");
  }

  public String required(String option) {
    String value = options.get(option);
    if (value == null) {
      throw new IllegalArgumentException(job + " needs " + option);
    }
    return value;
  }
}
