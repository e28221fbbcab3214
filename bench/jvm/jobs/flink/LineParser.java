package jobs.flink;

import java.io.Serializable;
import jobs.Fields;

/** Makes a record of a line. It takes bytes, so that a job decodes only the fields it uses. */
@FunctionalInterface
interface LineParser<T> extends Serializable {
  T parse(Fields line);
}
