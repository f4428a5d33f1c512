package io.weft.bench;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** A loopback link to a local port that adds a delay to each round trip, and takes nothing from its bandwidth. */
final class DelayProxy implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private record Chunk(ByteBuffer bytes, long due) {}

    DelayProxy(int target, Duration delay) throws IOException {
        threads.submit(() -> {
            while (true) {
                link(listener.accept(), new Socket(InetAddress.getLoopbackAddress(), target), delay.toNanos());
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    private void link(Socket client, Socket server, long delay) throws IOException {
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        BlockingQueue<Chunk> inFlight = new LinkedBlockingQueue<>();
        threads.submit(() -> {
            byte[] buffer = new byte[1 << 16];
            try {
                for (int size; (size = client.getInputStream().read(buffer)) > 0; ) {
                    inFlight.add(new Chunk(ByteBuffer.wrap(Arrays.copyOf(buffer, size)), System.nanoTime() + delay));
                }
            } finally {
                inFlight.add(new Chunk(ByteBuffer.allocate(0), 0));
            }
            return null;
        });
        threads.submit(() -> {
            try (server) {
                for (Chunk chunk = inFlight.take(); chunk.bytes().hasRemaining(); chunk = inFlight.take()) {
                    while (System.nanoTime() < chunk.due()) {
                        LockSupport.parkNanos(chunk.due() - System.nanoTime());
                    }
                    server.getOutputStream().write(chunk.bytes().array());
                }
            }
            return null;
        });
        threads.submit(() -> {
            try (client) {
                return server.getInputStream().transferTo(client.getOutputStream());
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
