package peer;

import java.time.Duration;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * Query 8: the people who registered and opened an auction in the same ten seconds. Both sides of the join
 * share one stream of (person, name, reserve), in which an auction has no name. Flink's own window join makes
 * such a union too, with a wrapper round each record.
 */
final class NewSellers {
    static DataStream<Long> terms(DataStream<Long> seconds) {
        return seconds.flatMap(new Sides())
                .keyBy(side -> side.f0)
                .window(TumblingEventTimeWindows.of(Duration.ofSeconds(10)))
                .process(new Pairs());
    }

    static final class Sides implements FlatMapFunction<Long, Tuple3<Long, String, Long>> {
        @Override
        public void flatMap(Long second, Collector<Tuple3<Long, String, Long>> out) {
            var event = new Event();
            for (long n = second * Event.PER_SECOND, end = n + Event.PER_SECOND; n < end; n++) {
                event.set(n);
                if (event.kind == Event.Kind.PERSON) {
                    out.collect(Tuple3.of(event.person, event.name, 0L));
                } else if (event.kind == Event.Kind.AUCTION) {
                    out.collect(Tuple3.of(event.person, "", event.price));
                }
            }
        }
    }

    static final class Pairs extends ProcessWindowFunction<Tuple3<Long, String, Long>, Long, Long, TimeWindow> {
        @Override
        public void process(Long id, Context context, Iterable<Tuple3<Long, String, Long>> sides, Collector<Long> out) {
            for (var person : sides) {
                if (person.f1.isEmpty()) {
                    continue;
                }
                for (var auction : sides) {
                    if (auction.f1.isEmpty()) {
                        out.collect(Main.rowTerm(id, fnv(person.f1), auction.f2));
                    }
                }
            }
        }
    }

    private static long fnv(String ascii) {
        long hash = 0xCBF29CE484222325L;
        for (int i = 0; i < ascii.length(); i++) {
            hash = (hash ^ ascii.charAt(i)) * 0x100000001B3L;
        }
        return hash;
    }
}
