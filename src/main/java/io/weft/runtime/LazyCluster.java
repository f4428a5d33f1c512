package io.weft.runtime;

import io.weft.connector.kafka.Cluster;
import io.weft.support.Retrier;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The cluster of a run. The embedded broker is started, or the user's cluster contacted, only when something asks for it. */
public final class LazyCluster implements Supplier<Cluster>, Closeable {
    private final RunEnvironment environment;
    private final Retrier retrier;
    private final boolean waits;
    private final Consumer<Cluster> onConnect;
    private @Nullable ClusterConnection connection;
    private boolean closed;

    /**
     * @param waits whether to wait for a cluster that does not answer at first
     * @param onConnect is called once, before anything else has the cluster
     */
    LazyCluster(RunEnvironment environment, Retrier retrier, boolean waits, Consumer<Cluster> onConnect) {
        this.environment = environment;
        this.retrier = retrier;
        this.waits = waits;
        this.onConnect = onConnect;
    }

    /** Any thread may call this. */
    @Override
    public synchronized Cluster get() {
        if (closed) {
            throw new CancellationException("The run has ended");
        }
        if (connection == null) {
            try {
                connection = ClusterConnection.open(environment, retrier, waits);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            onConnect.accept(connection.cluster());
        }
        return connection.cluster();
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        if (connection != null) {
            connection.close();
        }
    }
}
