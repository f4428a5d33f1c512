package io.weft.runtime.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import io.weft.support.RunFailedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.ServerSocketFactory;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.LoggerFactory;

/** A KRaft broker and controller in this process. Its data stays in its folder after it is closed. */
public final class EmbeddedBroker implements Closeable {
    private static final String HOST = "127.0.0.1";

    private final ControllerServer controller;
    private final BrokerServer broker;
    private final int port;

    private EmbeddedBroker(KafkaConfig configuration, int port, int controllerPort) {
        var stored =
                KafkaRaftServer.initializeLogDirs(configuration, LoggerFactory.getLogger(KafkaRaftServer.class), "");
        SharedServer shared = new SharedServer(
                configuration,
                stored._1(),
                Time.SYSTEM,
                new Metrics(),
                CompletableFuture.completedFuture(Map.of(
                        configuration.nodeId(), new InetSocketAddress(InetAddresses.forString(HOST), controllerPort))),
                List.of(),
                new StandardFaultHandlerFactory(),
                ServerSocketFactory.INSTANCE);
        this.controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
        this.broker = new PatchedBroker(shared);
        this.port = port;
    }

    /**
     * The caller must make sure that no other process uses the folder.
     *
     * @param wantedPort 0 for any free one
     * @param overrides broker properties, which override Weft's own
     */
    public static EmbeddedBroker start(Path folder, int wantedPort, Map<String, String> overrides) {
        int port;
        int controllerPort;
        try (ServerSocket clients = listen(wantedPort);
                ServerSocket controller = listen(0)) {
            port = clients.getLocalPort();
            controllerPort = controller.getLocalPort();
        } catch (IOException taken) {
            throw new RunFailedException(
                    "Cannot listen on port " + wantedPort + ": " + taken.getMessage() + ". Choose another with --port.",
                    taken);
        }
        Properties properties = properties(folder.toAbsolutePath(), port, controllerPort);
        properties.putAll(overrides);
        format(folder.toAbsolutePath());
        EmbeddedBroker embedded = new EmbeddedBroker(KafkaConfig.fromProps(properties, false), port, controllerPort);
        embedded.controller.startup();
        embedded.broker.startup();
        return embedded;
    }

    public String address() {
        return HOST + ":" + port;
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddresses.forString(HOST));
    }

    private static void format(Path folder) {
        if (Files.exists(folder.resolve("meta.properties"))) {
            return;
        }
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(1)
                    .setClusterId(Uuid.randomUuid().toString())
                    .addDirectory(folder.toString())
                    .setMetadataLogDirectory(folder.toString())
                    .setControllerListenerName("CONTROLLER")
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .run();
        } catch (Exception failure) {
            throw new RunFailedException(
                    "Cannot set up the broker in " + folder + ": " + failure.getMessage(), failure);
        }
    }

    private static Properties properties(Path folder, int port, int controllerPort) {
        Properties properties = new Properties();
        try (InputStream defaults = EmbeddedBroker.class.getResourceAsStream("broker.properties")) {
            properties.load(defaults);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        properties.put("log.dirs", folder.toString());
        properties.put("listeners", "CLIENTS://" + HOST + ":" + port + ",CONTROLLER://" + HOST + ":" + controllerPort);
        properties.put("controller.quorum.voters", "1@" + HOST + ":" + controllerPort);
        return properties;
    }

    @Override
    public void close() {
        broker.shutdown();
        controller.shutdown();
    }
}
