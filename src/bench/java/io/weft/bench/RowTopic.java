package io.weft.bench;

import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.Topics;
import io.weft.format.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.avro.Schema;
import org.apache.kafka.common.config.TopicConfig;

/** A new topic, whose records the broker stamps as it gets them. */
record RowTopic(Lab lab, String name, Format format, Schema schema) {
    /** @param rate records a second, between the broker's receipt of the first and of the last */
    record Content(long bytes, double rate) {}

    /** When the broker received the first record and the last. */
    record Arrivals(long firstMillis, long lastMillis) {}

    static RowTopic create(Lab lab, String role, Schema schema) throws IOException {
        return create(lab, role, Format.AVRO, schema);
    }

    static RowTopic create(Lab lab, String role, Format format, Schema schema) throws IOException {
        String name = role + "-" + System.nanoTime();
        Files.writeString(lab.folder().resolve(name + ".avsc"), schema.toString());
        new Topics(lab.cluster())
                .ensure(name, Workload.PARTITIONS, Map.of(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"));
        return new RowTopic(lab, name, format, schema);
    }

    /** Its settings in a topology. */
    String place() {
        return "topic: %1$s, format: %2$s, schema: %1$s.avsc".formatted(name, format);
    }

    Offsets offsets() {
        return new Offsets(lab.cluster(), new Topics(lab.cluster()).require(name, "the benchmark"));
    }

    /** @return the bytes of its messages */
    long fill(int count, IntFunction<Object[]> rows) {
        return lab.publish(name, new Codec(format, schema), count, 0, rows);
    }

    Content read(Consumer<Object[]> rows) {
        return readKeyed((key, row) -> rows.accept(row));
    }

    /** A tombstone's row is null. */
    Content readKeyed(BiConsumer<byte[], Object[]> rows) {
        Codec codec = new Codec(format, schema);
        LongSummaryStatistics times = new LongSummaryStatistics();
        LongAdder bytes = new LongAdder();
        try (RangeReader reader = new RangeReader(lab.cluster(), name)) {
            reader.read(Map.of(), offsets().highWatermarks(), record -> {
                rows.accept(record.key(), record.value() == null ? null : codec.decode(record.value()));
                times.accept(record.timestamp());
                bytes.add(Math.max(0, record.serializedValueSize()));
            });
        }
        return new Content(bytes.sum(), times.getCount() * 1000.0 / Math.max(1, times.getMax() - times.getMin()));
    }

    /** Reads it, and fails unless it has just the expected rows. */
    Content check(Digest expected) {
        Digest written = new Digest();
        Content content = read(written::add);
        written.requireEqualTo(expected, name);
        return content;
    }

    /** Reads it on all cores, and fails unless its messages are the expected ones, byte for byte. */
    Arrivals checkMessages(Digest expected) {
        Digest written = new Digest();
        LongAccumulator first = new LongAccumulator(Math::min, Long.MAX_VALUE);
        LongAccumulator last = new LongAccumulator(Math::max, 0);
        offsets().highWatermarks().entrySet().stream().toList().parallelStream().forEach(end -> {
            Digest part = new Digest();
            try (RangeReader reader = new RangeReader(lab.cluster(), name)) {
                reader.read(Map.of(), Map.ofEntries(end), record -> {
                    part.addMessage(record.value());
                    first.accumulate(record.timestamp());
                    last.accumulate(record.timestamp());
                });
            }
            written.addAll(part);
        });
        written.requireEqualTo(expected, name);
        return new Arrivals(first.get(), last.get());
    }

    /** Has Weft write this topic by a topology of its name, and returns the wall time in seconds. */
    double writeBy(String heap, String topology) throws IOException, InterruptedException {
        Path file = Files.writeString(lab.folder().resolve(name + ".yaml"), "name: " + name + "\n" + topology);
        double seconds = Lab.time(lab.weft(heap, name, "run", file.toString(), "--until-end"));
        System.err.print(lab.log(name));
        return seconds;
    }

    /** Deletes it, with the topics and the state of the application of its name. */
    void delete() throws IOException {
        lab.delete(name);
    }
}
