package io.weft.connector.http;

import io.weft.support.Futures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Receives the body of a reply, within a size and a deadline. The JDK's client offers neither: its timeout ends when the
 * headers have come. So the client returns this object at that point, and the caller waits on it for the rest.
 */
final class LimitedBody implements HttpResponse.BodySubscriber<LimitedBody> {
    private final int limit;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final CompletableFuture<byte[]> whole = new CompletableFuture<>();
    private volatile Flow.@Nullable Subscription subscription;

    LimitedBody(int limit) {
        this.limit = limit;
    }

    /**
     * The body, or a part of it that is already larger than the limit.
     *
     * @param deadline by {@link System#nanoTime}
     */
    byte[] await(long deadline) throws IOException {
        try {
            return whole.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException broken) {
            throw new IOException(broken.getCause());
        } catch (TimeoutException late) {
            abandon();
            throw new HttpTimeoutException("The body did not end in time");
        } catch (InterruptedException interrupted) {
            abandon();
            throw Futures.cancelled();
        }
    }

    /** Closes the connection, now or as soon as the client subscribes this. */
    private void abandon() {
        whole.cancel(false);
        Flow.Subscription current = subscription;
        if (current != null) {
            current.cancel();
        }
    }

    @Override
    public CompletionStage<LimitedBody> getBody() {
        return CompletableFuture.completedFuture(this);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        subscription = given;
        if (whole.isDone()) {
            given.cancel();
        } else {
            given.request(Long.MAX_VALUE);
        }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        if (whole.isDone()) {
            return;
        }
        for (ByteBuffer buffer : buffers) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            received.writeBytes(bytes);
        }
        if (received.size() > limit) {
            onComplete();
            abandon();
        }
    }

    @Override
    public void onError(Throwable failure) {
        whole.completeExceptionally(failure);
    }

    @Override
    public void onComplete() {
        whole.complete(received.toByteArray());
    }
}
