package peer;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessAllWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Query 5: the auctions with the most bids in a sliding window. Its records are (auction, bids). */
final class HotItems {
    private static final Duration SIZE = Duration.ofSeconds(10), SLIDE = Duration.ofSeconds(5);
    private static final TypeInformation<List<Tuple2<Long, Long>>> LEADERS = Types.LIST(Types.TUPLE(Types.LONG, Types.LONG));

    static DataStream<Long> terms(DataStream<Long> seconds) {
        return seconds.flatMap(new CountLocally())
                .keyBy(count -> count.f0)
                .window(SlidingEventTimeWindows.of(SIZE, SLIDE))
                .reduce((a, b) -> Tuple2.of(a.f0, a.f1 + b.f1))
                .windowAll(TumblingEventTimeWindows.of(SLIDE))
                .aggregate(new Leaders(), new Terms(), LEADERS, LEADERS, Types.LONG);
    }

    /** Counts a second's bids before they are exchanged, as Flink SQL's two-phase aggregation would. */
    static final class CountLocally implements FlatMapFunction<Long, Tuple2<Long, Long>> {
        @Override
        public void flatMap(Long second, Collector<Tuple2<Long, Long>> out) {
            var counts = new HashMap<Long, long[]>(2048);
            var event = new Event();
            for (long n = second * Event.PER_SECOND, end = n + Event.PER_SECOND; n < end; n++) {
                event.set(n);
                if (event.kind == Event.Kind.BID) {
                    counts.computeIfAbsent(event.auction, auction -> new long[1])[0]++;
                }
            }
            counts.forEach((auction, bids) -> out.collect(Tuple2.of(auction, bids[0])));
        }
    }

    static final class Leaders
            implements AggregateFunction<Tuple2<Long, Long>, List<Tuple2<Long, Long>>, List<Tuple2<Long, Long>>> {
        @Override
        public List<Tuple2<Long, Long>> createAccumulator() {
            return new ArrayList<>();
        }

        @Override
        public List<Tuple2<Long, Long>> add(Tuple2<Long, Long> count, List<Tuple2<Long, Long>> leaders) {
            long most = leaders.isEmpty() ? 0 : leaders.get(0).f1;
            if (count.f1 > most) {
                leaders.clear();
            }
            if (count.f1 >= most) {
                leaders.add(count.copy());
            }
            return leaders;
        }

        @Override
        public List<Tuple2<Long, Long>> merge(List<Tuple2<Long, Long>> a, List<Tuple2<Long, Long>> b) {
            b.forEach(count -> add(count, a));
            return a;
        }

        @Override
        public List<Tuple2<Long, Long>> getResult(List<Tuple2<Long, Long>> leaders) {
            return leaders;
        }
    }

    static final class Terms extends ProcessAllWindowFunction<List<Tuple2<Long, Long>>, Long, TimeWindow> {
        @Override
        public void process(Context context, Iterable<List<Tuple2<Long, Long>>> result, Collector<Long> out) {
            for (var leader : result.iterator().next()) {
                out.collect(Main.rowTerm(leader.f0, leader.f1, context.window().getEnd()));
            }
        }
    }
}
