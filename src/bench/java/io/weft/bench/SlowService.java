package io.weft.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.StringUtils;

/**
 * Answers {@code GET /score/N} on loopback after a fixed time. It uses bare sockets, since a server library would take more
 * of the shared cores than the client that is measured.
 */
final class SlowService implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 512, InetAddress.getByName("127.0.0.1"));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicInteger calls = new AtomicInteger();
    private volatile long firstRequest;
    private volatile long lastReply;

    SlowService(Duration delay) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                connections.incrementAndGet();
                threads.submit(() -> {
                    serve(client, delay.toNanos());
                    return null;
                });
            }
        });
    }

    static int score(int id) {
        return id % 997;
    }

    private void serve(Socket client, long delay) throws IOException {
        try (client) {
            client.setTcpNoDelay(true);
            BufferedReader requests = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                if (line.startsWith("GET ")) {
                    long came = System.nanoTime();
                    if (calls.getAndIncrement() == 0) {
                        firstRequest = came;
                    }
                    int id = Integer.parseInt(StringUtils.substringBetween(line, "/score/", " "));
                    String body = "{\"id\": " + id + ", \"score\": " + score(id) + "}";
                    byte[] reply = ("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "
                                    + body.length() + "\r\n\r\n" + body)
                            .getBytes(US_ASCII);
                    while (System.nanoTime() < came + delay) {
                        LockSupport.parkNanos(came + delay - System.nanoTime());
                    }
                    client.getOutputStream().write(reply);
                    lastReply = System.nanoTime();
                }
            }
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    int calls() {
        return calls.get();
    }

    int connections() {
        return connections.get();
    }

    /** Calls a second, from the first request to the last reply. */
    double rate() {
        return calls.get() * 1e9 / (lastReply - firstRequest);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
