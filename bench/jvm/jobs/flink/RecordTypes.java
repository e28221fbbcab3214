package jobs.flink;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.api.java.tuple.Tuple4;

/** Explicit types, because Flink cannot infer a lambda's. */
final class RecordTypes {
  static final TypeInformation<long[]> LONG_ARRAY = TypeInformation.of(long[].class);
  static final TypeInformation<Tuple2<Long, Long>> TWO_LONGS = Types.TUPLE(Types.LONG, Types.LONG);
  static final TypeInformation<Tuple3<Long, Long, Long>> THREE_LONGS =
      Types.TUPLE(Types.LONG, Types.LONG, Types.LONG);
  static final TypeInformation<Tuple4<Long, Long, Long, Long>> FOUR_LONGS =
      Types.TUPLE(Types.LONG, Types.LONG, Types.LONG, Types.LONG);

  private RecordTypes() {}
}
