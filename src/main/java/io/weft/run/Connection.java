package io.weft.run;

import com.google.common.io.Closer;
import io.weft.broker.EmbeddedBroker;
import io.weft.failure.Patience;
import io.weft.kafka.Cluster;
import io.weft.kafka.ClusterSettings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The cluster that a command works on: the user's, or an embedded broker that lasts as long as this does. */
public final class Connection implements Closeable {
    private final Closer closer;
    private final Cluster cluster;

    private Connection(Closer closer, Cluster cluster) {
        this.closer = closer;
        this.cluster = cluster;
    }

    /** @param waits whether to wait for a cluster that does not answer at first */
    public static Connection open(Site site, Patience patience, boolean waits) throws IOException {
        Closer closer = Closer.create();
        try {
            ClusterSettings settings = site.cluster();
            if (settings == null) {
                Path folder = closer.register(site.state().broker()).folder().resolve("data");
                settings = new ClusterSettings(
                        closer.register(EmbeddedBroker.start(folder, 0, Map.of()))
                                .address(),
                        Map.of());
            }
            Cluster cluster = Cluster.connect(settings, patience, waits);
            closer.register(cluster::close);
            return new Connection(closer, cluster);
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
