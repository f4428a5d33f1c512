package io.weft.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.ClusterSettings;
import io.weft.connector.kafka.Topics;
import io.weft.runtime.broker.EmbeddedBroker;
import io.weft.support.Retrier;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The topology and the traffic of the Compose file. Their names are fixed, so they get a broker of their own. */
public final class Demo implements Closeable {
    private static final Path FOLDER = Path.of("docker/demo");

    private final Closer closer = Closer.create();
    private final Programs programs;
    private final TestTopics topics;

    /** Publishes the accounts, and gives the job the topology. */
    public Demo(Job job) throws IOException, InterruptedException {
        String address = closer.register(EmbeddedBroker.start(job.path("broker"), 0, Map.of()))
                .address();
        Cluster cluster =
                Cluster.connect(new ClusterSettings(address, Map.of()), Retrier.upTo(Duration.ofMinutes(1)), true);
        closer.register(cluster::close);
        topics = new TestTopics(cluster);
        closer.register(topics::close);
        programs = new Programs(job.path(""));
        Stream.of("payments", "accounts").forEach(topic -> new Topics(cluster).ensure(topic, 2, Map.of()));
        publish("accounts", 100_000);
        Files.copy(FOLDER.resolve("branches.csv"), job.path("branches.csv"));
        job.on(topics).topology(Files.readString(FOLDER.resolve("topology.yaml")));
    }

    public void publish(String topic, int count) throws IOException, InterruptedException {
        programs.run("sh " + FOLDER.resolve("records.sh") + " " + topic + " " + count)
                .succeeded()
                .lines()
                .map(line -> line.split("\t"))
                .forEach(record -> add(topic, record[0], record[1]));
        topics.flush();
    }

    /** @param json with single quotes for double ones */
    public void send(String topic, String key, String json) {
        add(topic, key, json.replace('\'', '"'));
        topics.flush();
    }

    private void add(String topic, String key, String value) {
        topics.add(new ProducerRecord<>(topic, key.getBytes(UTF_8), value.getBytes(UTF_8)));
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}
