package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Format;
import io.weft.kafka.Offsets;
import io.weft.kafka.Publisher;
import io.weft.kafka.RangeReader;
import io.weft.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.avro.Schema;
import org.apache.kafka.common.config.TopicConfig;

/** A new topic of bare Avro records, which the broker stamps as it gets them. */
record AvroTopic(Lab lab, String name, Schema schema) {
    /** @param rate records a second, between the broker's receipt of the first and of the last */
    record Content(long bytes, double rate) {}

    static AvroTopic create(Lab lab, String role, Schema schema) throws IOException {
        String name = role + "-" + System.nanoTime();
        Files.writeString(lab.folder().resolve(name + ".avsc"), schema.toString());
        new Topics(lab.cluster())
                .ensure(name, Workload.PARTITIONS, Map.of(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime"));
        return new AvroTopic(lab, name, schema);
    }

    /** Its settings in a topology. */
    String place() {
        return "topic: %1$s, format: avro, schema: %1$s.avsc".formatted(name);
    }

    /** @return the bytes of its messages */
    long fill(int count, IntFunction<Object[]> rows) {
        Codec codec = new Codec(Format.AVRO, schema);
        long bytes = 0;
        try (Publisher publisher = new Publisher(lab.cluster(), name)) {
            for (int number = 0; number < count; number++) {
                Object[] row = rows.apply(number);
                byte[] message = codec.encode(row);
                publisher.send(row[0].toString().getBytes(UTF_8), message);
                bytes += message.length;
            }
            publisher.flush();
        }
        return bytes;
    }

    Content read(Consumer<Object[]> rows) {
        Codec codec = new Codec(Format.AVRO, schema);
        LongSummaryStatistics times = new LongSummaryStatistics();
        LongAdder bytes = new LongAdder();
        try (RangeReader reader = new RangeReader(lab.cluster(), name)) {
            reader.read(
                    Map.of(),
                    new Offsets(lab.cluster(), new Topics(lab.cluster()).require(name, "the benchmark")).highEnds(),
                    record -> {
                        rows.accept(codec.decode(record.value()));
                        times.accept(record.timestamp());
                        bytes.add(record.value().length);
                    });
        }
        return new Content(bytes.sum(), times.getCount() * 1000.0 / Math.max(1, times.getMax() - times.getMin()));
    }

    /** Has Weft write this topic by a topology of its name, and returns the wall time in seconds. */
    double writeBy(String heap, String topology) throws IOException, InterruptedException {
        Path file = Files.writeString(lab.folder().resolve(name + ".yaml"), "name: " + name + "\n" + topology);
        double seconds = Lab.time(lab.weft(heap, name, "run", file.toString(), "--until-end"));
        System.err.print(Files.readString(lab.folder().resolve(name + ".log")));
        return seconds;
    }
}
