package io.weft.http;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.weft.failure.RunFailedException;
import java.io.Closeable;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.jspecify.annotations.Nullable;

/** Serves the health paths. */
public final class HttpServer implements Closeable {
    private final Server server = new Server();

    private volatile @Nullable Health health;

    /** Until it is given a run, the process is live and not ready: planning may be waiting for a registry or a database. */
    public HttpServer(HostAndPort address) {
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost(address.getHost());
        connector.setPort(address.getPort());
        server.addConnector(connector);
        server.setHandler(new Probes());
        try {
            server.start();
        } catch (Exception failure) {
            close();
            throw new RunFailedException(
                    "Cannot serve HTTP on " + address + ": "
                            + Throwables.getRootCause(failure).getMessage() + ". Choose another address with --http.",
                    failure);
        }
    }

    public void serve(Health run) {
        health = run;
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }

    private final class Probes extends Handler.Abstract {
        private final Map<String, BooleanSupplier> checks = Map.of(
                "/health/live",
                        () -> Optional.ofNullable(health).map(Health::isLive).orElse(true),
                "/health/ready",
                        () -> Optional.ofNullable(health).map(Health::isReady).orElse(false));

        @Override
        public boolean handle(Request request, Response response, Callback callback) {
            BooleanSupplier check = checks.get(Request.getPathInContext(request));
            int status = check == null
                    ? HttpStatus.NOT_FOUND_404
                    : check.getAsBoolean() ? HttpStatus.OK_200 : HttpStatus.SERVICE_UNAVAILABLE_503;
            response.setStatus(status);
            response.getHeaders().put(HttpHeader.CONTENT_TYPE, "text/plain; charset=utf-8");
            Content.Sink.write(response, true, HttpStatus.getMessage(status) + "\n", callback);
            return true;
        }
    }
}
