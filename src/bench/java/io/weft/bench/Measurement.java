package io.weft.bench;

import com.google.common.math.Quantiles;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;

/**
 * One run.
 *
 * @param seconds from the start of the process to its end
 * @param recordsPerSecond input records, between the broker's receipt of the first output and of the last; NaN if the
 *     contender writes nothing, or writes while it loads
 * @param topicMegabytes of changelogs and other topics of its own
 */
record Measurement(
        double seconds, double recordsPerSecond, double stateMegabytes, double topicMegabytes, double memoryMegabytes) {
    static final String HEADER = """
            | | cold start to last record | records/s once loaded | state on disk | own topics | anonymous memory | runs |
            | --- | --- | --- | --- | --- | --- | --- |""";

    /** Runs the contender from nothing, checks its output, and cleans up. */
    static Measurement take(Lab lab, Workload workload, Contender contender, Digest expected)
            throws IOException, InterruptedException {
        RowTopic output =
                RowTopic.create(lab, contender.name().toLowerCase(Locale.ROOT), workload.format(), Workload.ENRICHED);
        Footprint footprint = Footprint.of(contender.process(lab, workload, output.name()), lab.state(output.name()));
        double rate = Double.NaN;
        if (contender == Contender.FLINK && FlinkJob.upserts(workload)) {
            checkUpserts(output, workload.payments(), expected);
        } else if (contender == Contender.FLINK) {
            output.check(expected);
        } else if (contender != Contender.FLOOR) {
            System.err.print(lab.log(output.name()));
            rate = output.check(expected).rate() * workload.payments() / expected.count();
        }
        long topicBytes = ownTopicBytes(lab, output.name());
        output.delete();
        FileUtils.deleteDirectory(lab.folder().resolve("checkpoints").toFile());
        return new Measurement(
                footprint.seconds(),
                rate,
                footprint.stateBytes() / 1e6,
                topicBytes / 1e6,
                footprint.memoryBytes() / 1e6);
    }

    /** Only the last row of each payment counts. */
    private static void checkUpserts(RowTopic output, int payments, Digest expected) {
        long[] hashes = new long[payments];
        output.readKeyed((key, row) -> hashes[(int) Longs.fromByteArray(key)] = row == null ? 0 : Digest.hash(row));
        Digest written = new Digest();
        LongStream.of(hashes).forEach(written::addHash);
        written.requireEqualTo(expected, output.name());
    }

    private static long ownTopicBytes(Lab lab, String name) {
        return lab.cluster().call(admin -> admin.describeLogDirs(List.of(1)).allDescriptions()).get(1).values().stream()
                .flatMap(folder -> folder.replicaInfos().entrySet().stream())
                .filter(replica -> replica.getKey().topic().startsWith(name)
                        && !replica.getKey().topic().equals(name))
                .mapToLong(replica -> replica.getValue().size())
                .sum();
    }

    static Measurement median(List<Measurement> runs) {
        return new Measurement(
                median(runs, Measurement::seconds),
                median(runs, Measurement::recordsPerSecond),
                median(runs, Measurement::stateMegabytes),
                median(runs, Measurement::topicMegabytes),
                median(runs, Measurement::memoryMegabytes));
    }

    private static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
        return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%.1f s | %s | %,.0f MB | %,.0f MB | %,.0f MB",
                seconds,
                Double.isNaN(recordsPerSecond) ? "" : String.format(Locale.ROOT, "%,.0f", recordsPerSecond),
                stateMegabytes,
                topicMegabytes,
                memoryMegabytes);
    }
}
