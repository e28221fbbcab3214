package jobs.flink;

import java.time.Duration;
import jobs.Fields;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** An auction is (auction, category, reserve, opened), and a bid (auction, bidder, price, time). */
final class IntervalJoin
    extends ProcessJoinFunction<
        Tuple4<Long, Long, Long, Long>, Tuple4<Long, Long, Long, Long>, String> {
  private static final long serialVersionUID = 1L;

  private static final Duration OPEN_FOR = Duration.ofSeconds(10);

  static DataStream<String> rows(Job job) {
    var lateAuctions = new OutputTag<>("late-auctions", RecordTypes.FOUR_LONGS);
    var lateBids = new OutputTag<>("late-bids", RecordTypes.FOUR_LONGS);
    var bids = job.events(job.arguments().input(), RecordTypes.FOUR_LONGS, IntervalJoin::parseBid);
    var auctions =
        job.events(
            job.arguments().secondInput(), RecordTypes.FOUR_LONGS, IntervalJoin::parseAuction);
    SingleOutputStreamOperator<String> rows =
        auctions
            .keyBy(auction -> auction.f0, Types.LONG)
            .intervalJoin(bids.keyBy(bid -> bid.f0, Types.LONG))
            .between(Duration.ZERO, OPEN_FOR)
            .sideOutputLeftLateData(lateAuctions)
            .sideOutputRightLateData(lateBids)
            .process(new IntervalJoin(), Types.STRING);
    LateRecords.count(rows.getSideOutput(lateAuctions));
    LateRecords.count(rows.getSideOutput(lateBids));
    return rows;
  }

  private static Tuple4<Long, Long, Long, Long> parseBid(Fields line) {
    return Tuple4.of(line.integer(), line.integer(), line.integer(), line.integer());
  }

  private static Tuple4<Long, Long, Long, Long> parseAuction(Fields line) {
    return Tuple4.of(line.integer(), line.skip().integer(), line.integer(), line.integer());
  }

  @Override
  public void processElement(
      Tuple4<Long, Long, Long, Long> auction,
      Tuple4<Long, Long, Long, Long> bid,
      Context context,
      Collector<String> out) {
    long price = bid.f2;
    long reserve = auction.f2;
    if (price >= reserve) {
      out.collect(auction.f0 + "," + auction.f1 + "," + bid.f1 + "," + price + "," + bid.f3);
    }
  }
}
