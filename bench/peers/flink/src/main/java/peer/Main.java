package peer;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/** NEXMark's queries 5 and 8 on Flink's local mode. bench/README.md defines them and the command line. */
public final class Main {
    private static final long EVENTS = 10_000_000;
    private static final int EXIT_USAGE = 2, EXIT_UNSUPPORTED = 3;
    private static final String CHECKSUM = "checksum";
    private static final Map<String, UnaryOperator<DataStream<Long>>> QUERIES =
            Map.of("nexmark-q5", HotItems::terms, "nexmark-q8", NewSellers::terms);

    public static void main(String[] args) throws Exception {
        if (List.of(args).equals(List.of("--version"))) {
            System.out.printf("Flink %s, Java %s%n", EnvironmentInformation.getVersion(), System.getProperty("java.version"));
            return;
        }
        if (args.length != 3) {
            System.err.println("usage: flink-peer WORKLOAD VARIANT WORKERS");
            System.exit(EXIT_USAGE);
        }
        int workers = Integer.parseInt(args[2]);
        // Each task has a thread of its own, so no job of these runs on one worker.
        if (!QUERIES.containsKey(args[0]) || workers == 1) {
            System.exit(EXIT_UNSUPPORTED);
        }
        execute(QUERIES.get(args[0]), workers, EVENTS / 4); // Loads the classes, and has the hot ones compiled.
        JobExecutionResult job = execute(QUERIES.get(args[0]), workers, EVENTS);
        long checksum = job.<Long>getAccumulatorResult(CHECKSUM);
        System.out.println("{\"checksum\": " + Long.toUnsignedString(checksum) + ", \"seconds\": " + job.getNetRuntime() / 1e3 + "}");
    }

    private static JobExecutionResult execute(UnaryOperator<DataStream<Long>> query, int workers, long events) throws Exception {
        var environment = StreamExecutionEnvironment.createLocalEnvironment(workers, configuration());
        query.apply(seconds(environment, events)).flatMap(new Total()).sinkTo(new DiscardingSink<>());
        return environment.execute();
    }

    private static Configuration configuration() {
        var configuration = new Configuration();
        for (String key : List.of("rest.address", "rest.bind-address", "jobmanager.rpc.address", "jobmanager.bind-host",
                "taskmanager.host", "taskmanager.bind-host")) {
            configuration.setString(key, "127.0.0.1");
        }
        configuration.setString("pipeline.object-reuse", "true");
        configuration.setString("pipeline.generic-types", "false"); // A fall back to Kryo would be slow, so it is an error.
        return configuration;
    }

    /** Deals the seconds of event time to the workers in turn. Each query makes a second's events at its timestamp. */
    private static DataStream<Long> seconds(StreamExecutionEnvironment environment, long events) {
        var watermarks = WatermarkStrategy.<Long>forGenerator(context -> new AfterEach())
                .withTimestampAssigner((second, unused) -> Event.START + second * 1000);
        return environment.fromSequence(0, events / Event.PER_SECOND - 1).setParallelism(1)
                .assignTimestampsAndWatermarks(watermarks).setParallelism(1);
    }

    static long rowTerm(long a, long b, long c) {
        return Event.mix((a * Event.GOLDEN + b) * Event.GOLDEN + c);
    }

    static final class AfterEach implements WatermarkGenerator<Long> {
        @Override
        public void onEvent(Long second, long timestamp, WatermarkOutput output) {
            output.emitWatermark(new Watermark(timestamp + 999));
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {}
    }

    static final class Total extends RichFlatMapFunction<Long, Long> {
        private final LongCounter sum = new LongCounter();

        @Override
        public void open(OpenContext context) {
            getRuntimeContext().addAccumulator(CHECKSUM, sum);
        }

        @Override
        public void flatMap(Long term, Collector<Long> out) {
            sum.add(term);
        }
    }
}
