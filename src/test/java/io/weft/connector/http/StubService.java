package io.weft.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.weft.support.Futures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A service on loopback that records each call, and answers as the test says. */
final class StubService implements AutoCloseable {
    interface Handler {
        void answer(Call call) throws IOException, InterruptedException;
    }

    /** @param target the path and the query, as they were sent */
    record Call(String method, String target, Headers headers, String body, long nanos, HttpExchange exchange) {
        /** The last segment of the path, decoded by the server. */
        String key() {
            return exchange.getRequestURI().getPath().substring("/score/".length());
        }

        /** @param headers names and values in turn */
        void reply(int status, String text, String... headers) throws IOException {
            reply(status, text.getBytes(UTF_8), headers);
        }

        void reply(int status, byte[] bytes, String... headers) throws IOException {
            for (int i = 0; i < headers.length; i += 2) {
                exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
            }
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            if (bytes.length > 0) {
                exchange.getResponseBody().write(bytes);
            }
        }
    }

    final List<Call> calls = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(Futures.threads("stub"));
    private final HttpServer server;
    private volatile Handler handler = call -> call.reply(404, "");

    StubService() {
        this(plainServer());
    }

    /** @param server bound to 127.0.0.1, and not yet started */
    StubService(HttpServer server) {
        this.server = server;
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    private static HttpServer plainServer() {
        try {
            return HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 100);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Call call = new Call(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    System.nanoTime(),
                    exchange);
            calls.add(call);
            handler.answer(call);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    void answers(Handler next) {
        handler = next;
    }

    /** The host and the port. */
    String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    List<String> targets() {
        return calls.stream().map(Call::target).toList();
    }

    long callsFor(String key) {
        return calls.stream().filter(call -> call.key().equals(key)).count();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
