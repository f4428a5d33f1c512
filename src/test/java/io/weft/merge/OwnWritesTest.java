package io.weft.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.reference.list.Direction;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnWritesTest {
    private MergeFixture fixture;
    private OwnWrites writes;

    @BeforeEach
    void open(@TempDir Path folder) {
        fixture = new MergeFixture(folder, """
                name: job
                input: {name: t, topic: in, types: {n: INT}}
                outputs: {out: {topic: out, copy: [t]}}
                """);
        writes = new OwnWrites("ids", fixture);
    }

    @AfterEach
    void close() {
        fixture.close();
    }

    private List<Runnable> write(String oldId, String newId) {
        List<Runnable> afterCommit = new ArrayList<>();
        writes.beginBatch();
        writes.put(oldId, newId);
        writes.endBatch(afterCommit);
        return afterCommit;
    }

    private List<String> read(Direction direction, String id) {
        writes.beginBatch();
        return writes.cover(direction, id, fixture.list.find(direction, id));
    }

    @Test
    void theFirstBatchWaitsForWhatThePartitionsLastOwnerCommitted() {
        fixture.commitPair("a", "1");
        assertThat(read(Direction.FORWARD, "a")).containsExactly("1");
    }

    @Test
    void aWriteCoversTheStoreInBothDirections() {
        fixture.commitPair("a", "1");
        fixture.commitPair("b", "1");
        write("a", "2");
        assertThat(read(Direction.FORWARD, "a")).containsExactly("2");
        assertThat(read(Direction.BACK, "1")).containsExactly("b");
        assertThat(read(Direction.BACK, "2")).containsExactly("a");
    }

    @Test
    void aBatchThatIsGivenUpLeavesNoWrite() {
        writes.beginBatch();
        writes.put("a", "1");
        assertThat(writes.hasTouched(Direction.FORWARD, "a")).isTrue();
        assertThat(read(Direction.FORWARD, "a")).isEmpty();
    }

    @Test
    void aWriteIsKeptUntilTheStoreHasItAndThenGivesWayToOtherWriters() {
        List<Runnable> batch = write("a", "1");
        fixture.commitPair("a", "1");
        batch.forEach(Runnable::run);
        assertThat(read(Direction.FORWARD, "a")).containsExactly("1");

        fixture.commitPair("a", "another writer's");
        fixture.followList();
        assertThat(read(Direction.FORWARD, "a")).containsExactly("another writer's");
    }

    @Test
    void forgettingABatchKeepsALaterWriteOfTheSameId() {
        List<Runnable> first = write("a", "1");
        write("a", "2");
        fixture.commitPair("a", "1");
        first.forEach(Runnable::run);
        fixture.followList();
        assertThat(read(Direction.FORWARD, "a")).containsExactly("2");
    }
}
