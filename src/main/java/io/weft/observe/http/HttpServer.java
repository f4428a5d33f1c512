package io.weft.observe.http;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.weft.observe.Monitor;
import io.weft.support.RunFailedException;
import java.io.Closeable;
import java.net.InetAddress;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens on one address, for as long as a run lasts. */
public final class HttpServer implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);

    /**
     * Large enough for the longest id of an xref list, in which one character can take nine bytes when percent-encoded.
     */
    private static final int REQUEST_HEAD_BYTES = 128 << 10;

    /** Lookups cannot use these threads, so the probes are still answered when every lookup is blocked. */
    private static final int SPARE_THREADS = 32;

    private final Server server = new Server(new QueuedThreadPool(DataPaths.MOST_AT_ONCE + SPARE_THREADS, 4));
    private final Monitor monitor;

    /** @param monitor is closed with the server */
    public HttpServer(HostAndPort address, @Nullable String token, Monitor monitor) {
        this.monitor = monitor;
        HttpConfiguration configuration = new HttpConfiguration();
        configuration.setSendServerVersion(false);
        configuration.setRequestHeaderSize(REQUEST_HEAD_BYTES);
        // An id may contain any character, such as an encoded slash. Allowing that is safe, because paths are split
        // before they are decoded, and never name a file.
        configuration.setUriCompliance(UriCompliance.DEFAULT.with(
                "ids",
                UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
                UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
                UriCompliance.Violation.AMBIGUOUS_PATH_SEGMENT,
                UriCompliance.Violation.AMBIGUOUS_EMPTY_SEGMENT,
                UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
        ServerConnector connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(configuration));
        connector.setHost(address.getHost());
        connector.setPort(address.getPort());
        server.addConnector(connector);
        try {
            boolean loopback = InetAddress.getByName(address.getHost()).isLoopbackAddress();
            server.setHandler(new Routes(monitor, new Access(loopback, address.getHost(), token)));
            server.start();
        } catch (Exception failure) {
            close();
            throw new RunFailedException(
                    "Cannot serve HTTP on " + address + ": "
                            + Throwables.getRootCause(failure).getMessage() + ". Choose another address with --http.",
                    failure);
        }
        LOG.info(
                "The status page is at http://{}/", HostAndPort.fromParts(address.getHost(), connector.getLocalPort()));
    }

    public Monitor monitor() {
        return monitor;
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
        monitor.close();
    }
}
