package io.weft.connector.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SharedQueryTest {
    private final List<CompletableFuture<Integer>> sent = new ArrayList<>();
    private final SharedQuery<Integer> query = new SharedQuery<>(() -> {
        sent.add(new CompletableFuture<>());
        return sent.get(sent.size() - 1);
    });

    @Test
    void thoseWhoAskWhileAQueryIsOutShareTheNextOne() {
        CompletableFuture<Integer> first = query.ask();
        List<CompletableFuture<Integer>> later = List.of(query.ask(), query.ask(), query.ask());
        assertThat(sent).hasSize(1);

        sent.get(0).complete(1);
        assertThat(first).isCompletedWithValue(1);
        assertThat(later).noneMatch(CompletableFuture::isDone);

        sent.get(1).complete(2);
        assertThat(later).allMatch(answer -> answer.join() == 2);
        assertThat(sent).hasSize(2);
    }

    @Test
    void aFailureReachesOnlyThoseWhoWaitedForThatQuery() {
        CompletableFuture<Integer> first = query.ask();
        CompletableFuture<Integer> second = query.ask();
        sent.get(0).completeExceptionally(new IllegalStateException());
        sent.get(1).complete(2);

        assertThat(first).isCompletedExceptionally();
        assertThat(second).isCompletedWithValue(2);
    }
}
