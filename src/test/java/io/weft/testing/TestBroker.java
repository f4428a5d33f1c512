package io.weft.testing;

import com.google.common.base.Suppliers;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.ClusterSettings;
import io.weft.runtime.broker.EmbeddedBroker;
import io.weft.support.Retrier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/**
 * The one real broker of a test JVM: embedded, or with {@code -Dweft.broker=docker} a container if Docker is there.
 * Tests keep apart by the names of their topics.
 */
public final class TestBroker {
    private static final Supplier<Cluster> SHARED = Suppliers.memoize(TestBroker::start);

    private TestBroker() {}

    public static Cluster cluster() {
        return SHARED.get();
    }

    public static String address() {
        return cluster().settings().bootstrapServer();
    }

    private static Cluster start() {
        return Cluster.connect(new ClusterSettings(startBroker(), Map.of()), Retrier.upTo(Duration.ofMinutes(1)), true);
    }

    private static String startBroker() {
        if ("docker".equals(System.getProperty("weft.broker"))
                && DockerClientFactory.instance().isDockerAvailable()) {
            KafkaContainer container = new KafkaContainer("apache/kafka:4.4.0");
            container.start();
            return container.getBootstrapServers();
        }
        try {
            Path folder = Files.createTempDirectory(Path.of("target"), "broker");
            EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, Map.of());
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                broker.close();
                FileUtils.deleteQuietly(folder.toFile());
            }));
            return broker.address();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
