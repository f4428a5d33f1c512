package io.weft.runtime;

import com.google.common.io.Closer;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.ClusterSettings;
import io.weft.runtime.broker.EmbeddedBroker;
import io.weft.support.Retrier;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The cluster that a command works on: the user's, or an embedded broker that lasts as long as this does. */
public final class ClusterConnection implements Closeable {
    private final Closer closer;
    private final Cluster cluster;

    private ClusterConnection(Closer closer, Cluster cluster) {
        this.closer = closer;
        this.cluster = cluster;
    }

    /** @param waits whether to wait for a cluster that does not answer at first */
    public static ClusterConnection open(RunEnvironment environment, Retrier retrier, boolean waits)
            throws IOException {
        Closer closer = Closer.create();
        try {
            ClusterSettings settings = environment.cluster();
            if (settings == null) {
                Path folder =
                        closer.register(environment.state().broker()).folder().resolve("data");
                settings = new ClusterSettings(
                        closer.register(EmbeddedBroker.start(folder, 0, Map.of()))
                                .address(),
                        Map.of());
            }
            Cluster cluster = Cluster.connect(settings, retrier, waits);
            closer.register(cluster::close);
            return new ClusterConnection(closer, cluster);
        } catch (RuntimeException failure) {
            closer.close();
            throw failure;
        }
    }

    public Cluster cluster() {
        return cluster;
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}
