package io.weft.bench;

import com.google.common.math.Quantiles;
import io.weft.kafka.Offsets;
import io.weft.kafka.RangeReader;
import io.weft.kafka.TopicInfo;
import io.weft.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.common.config.TopicConfig;

/**
 * One run.
 *
 * @param seconds from the start of the process to its end
 * @param recordsPerSecond between the broker's receipt of the first output and of the last
 */
record Measurement(double seconds, double recordsPerSecond, double stateMegabytes) {
    /** Runs the contender from nothing, checks its output, and cleans up. */
    static Measurement take(Lab lab, Workload workload, Contender contender, Digest expected)
            throws IOException, InterruptedException {
        String name = contender.name().toLowerCase(Locale.ROOT) + "-" + System.nanoTime();
        Topics topics = new Topics(lab.cluster());
        TopicInfo output = topics.ensure(
                name, Workload.PARTITIONS, Map.of(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"));
        double seconds = Lab.time(contender.process(lab, workload, name));
        System.err.print(Files.readString(lab.folder().resolve(name + ".log")));

        Digest digest = new Digest();
        LongSummaryStatistics times = new LongSummaryStatistics();
        Codec codec = new Codec(workload.format(), Workload.ENRICHED);
        try (RangeReader reader = new RangeReader(lab.cluster(), name)) {
            reader.read(Map.of(), new Offsets(lab.cluster(), output).highEnds(), record -> {
                digest.add(codec.decode(record.value()));
                times.accept(record.timestamp());
            });
        }
        digest.requireEqualTo(expected, name);
        long stateBytes = PathUtils.sizeOfDirectory(Files.createDirectories(lab.state(name)));
        PathUtils.deleteDirectory(lab.state(name));
        topics.delete(
                topics.names().stream().filter(topic -> topic.startsWith(name)).toList());
        return new Measurement(
                seconds, times.getCount() * 1000.0 / Math.max(1, times.getMax() - times.getMin()), stateBytes / 1e6);
    }

    static Measurement median(List<Measurement> runs) {
        return new Measurement(
                median(runs, Measurement::seconds),
                median(runs, Measurement::recordsPerSecond),
                median(runs, Measurement::stateMegabytes));
    }

    private static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
        return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.1f s | %,.0f | %,.0f MB", seconds, recordsPerSecond, stateMegabytes);
    }
}
