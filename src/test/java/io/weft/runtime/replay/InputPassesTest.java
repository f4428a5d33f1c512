package io.weft.runtime.replay;

import static io.weft.runtime.replay.RunHistory.Event.FROM_BEGINNING;
import static io.weft.runtime.replay.RunHistory.Event.REACHED;
import static io.weft.runtime.replay.RunHistory.Event.RESUME;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.merge.reject.RejectSource;
import io.weft.runtime.replay.InputPasses.RejectOffset;
import io.weft.runtime.replay.RunHistory.Entry;
import io.weft.runtime.replay.RunHistory.Event;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A first run has rejected the records 0 to 5, which are at the same offsets of the rejects topic. */
class InputPassesTest {
    private static final int RECORDS = 6;

    private final InputPasses passes = new InputPasses();

    @BeforeEach
    void firstRun() {
        passes.add(new Entry(RESUME, "in", Map.of(), Map.of()));
        note(REACHED, RECORDS);
    }

    private void note(Event event, long offset) {
        passes.add(new Entry(event, "in", event == REACHED ? Map.of() : Map.of(0, (long) RECORDS), Map.of(0, offset)));
    }

    private List<Integer> settled() {
        return IntStream.range(0, RECORDS)
                .filter(number -> passes.wasReadAgain(
                        new RejectSource.TopicRecord("in", 0, number),
                        new RejectOffset(0, number),
                        new RejectOffset(0, number)))
                .boxed()
                .toList();
    }

    @Test
    void aRunThatResumesSettlesNothing() {
        note(RESUME, RECORDS);
        note(REACHED, 100);
        assertThat(settled()).isEmpty();
    }

    @Test
    void aRunFromTheBeginningSettlesAsFarAsItHasRead() {
        note(FROM_BEGINNING, 0);
        note(REACHED, 2);
        assertThat(settled()).containsExactly(0, 1);
        note(RESUME, 2);
        note(REACHED, 3);
        assertThat(settled()).containsExactly(0, 1, 2);
    }

    @Test
    void recordsThatTheInputLostBetweenTwoRunsStayOpen() {
        note(FROM_BEGINNING, 0);
        note(REACHED, 2);
        note(FROM_BEGINNING, 4);
        note(REACHED, RECORDS);
        assertThat(settled()).containsExactly(0, 1, 4, 5);
    }

    @Test
    void offsetsThatWereSetBackByHandSettleFromThere() {
        note(RESUME, 3);
        note(REACHED, RECORDS);
        assertThat(settled()).containsExactly(3, 4, 5);
    }

    @Test
    void aRejectThatCameAfterTheRunBeganIsNotSettledByIt() {
        note(FROM_BEGINNING, 0);
        note(REACHED, RECORDS);
        RejectSource record = new RejectSource.TopicRecord("in", 0, 1);
        assertThat(passes.wasReadAgain(record, new RejectOffset(0, 1), new RejectOffset(0, RECORDS)))
                .isFalse();
    }
}
