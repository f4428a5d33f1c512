package io.weft.connector.kafka;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A question to the cluster that many threads ask. Each needs an answer from after it began to ask, so those that come
 * while a query is out share the next one. There is then at most one round trip under way, however many tasks there are.
 */
final class SharedQuery<T> {
    private final Supplier<CompletionStage<T>> query;
    /** Whether a query has been sent and not yet answered. */
    private boolean out;

    private @Nullable CompletableFuture<T> next;

    SharedQuery(Supplier<CompletionStage<T>> query) {
        this.query = query;
    }

    CompletableFuture<T> ask() {
        CompletableFuture<T> answer;
        synchronized (this) {
            answer = next == null ? new CompletableFuture<>() : next;
            if (out) {
                next = answer;
                return answer;
            }
            out = true;
        }
        send(answer);
        return answer;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The answer takes the result.
    private void send(CompletableFuture<T> answer) {
        query.get().whenComplete((value, failure) -> {
            CompletableFuture<T> waiting;
            synchronized (this) {
                waiting = next;
                next = null;
                out = waiting != null;
            }
            if (failure == null) {
                answer.complete(value);
            } else {
                answer.completeExceptionally(failure);
            }
            if (waiting != null) {
                send(waiting);
            }
        });
    }
}
