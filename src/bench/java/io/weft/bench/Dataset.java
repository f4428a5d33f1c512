package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.connector.kafka.Publisher;
import io.weft.connector.kafka.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.TopicConfig;

/**
 * A topic of generated messages, which is kept for later benchmarks. Its name must therefore change with its content.
 *
 * @param messages gives the message of each number below the count, on any thread
 */
record Dataset(String topic, int partitions, int count, IntFunction<Message> messages) {
    record Message(String key, byte[] value) {
        Message(String key, String value) {
            this(key, value.getBytes(UTF_8));
        }
    }

    Dataset(String topic, int count, IntFunction<Message> messages) {
        this(topic, Workload.PARTITIONS, count, messages);
    }

    Dataset named(String other) {
        return new Dataset(other, partitions, count, messages);
    }

    /** Publishes it, unless an earlier benchmark has published all of it. */
    void ensure(Lab lab) throws IOException {
        Path complete = lab.folder().resolve(topic + ".complete");
        Topics topics = new Topics(lab.cluster());
        if (!Files.exists(complete) || topics.find(topic).isEmpty()) {
            System.err.println("Generating " + topic);
            Files.deleteIfExists(complete);
            topics.delete(List.of(topic));
            append(lab);
            Files.createFile(complete);
        }
    }

    /** Publishes it on all cores, after whatever the topic has. */
    void append(Lab lab) {
        create(lab);
        IntStream.range(0, Lab.CORES).parallel().forEach(thread -> {
            try (Publisher publisher = new Publisher(lab.cluster(), topic)) {
                for (int number = thread; number < count; number += Lab.CORES) {
                    send(publisher, number);
                }
                publisher.flush();
            }
        });
    }

    void create(Lab lab) {
        new Topics(lab.cluster()).ensure(topic, partitions, Map.of(TopicConfig.RETENTION_MS_CONFIG, "-1"));
    }

    void send(Publisher publisher, int number) {
        Message message = messages.apply(number);
        publisher.send(message.key().getBytes(UTF_8), message.value());
    }

    /** What a copy of it must hold. */
    Digest digest() {
        return Digest.of(
                count,
                (digest, number) -> digest.addMessage(messages.apply(number).value()));
    }
}
