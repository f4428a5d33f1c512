package io.weft.connector.file;

import static io.weft.connector.file.VersionTracker.Verdict.READY;
import static io.weft.connector.file.VersionTracker.Verdict.SETTLING;
import static io.weft.connector.file.VersionTracker.Verdict.UNCHANGED;
import static io.weft.connector.file.VersionTracker.Verdict.UNFINISHED;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VersionTrackerTest {
    private static final Path FILE = Path.of("ref.csv");
    private static final FileVersion FIRST = version(1, 100);

    private final VersionTracker tracker = new VersionTracker(FIRST);

    private static FileVersion version(int inode, int size) {
        return new FileVersion(Map.of(FILE, new FileVersion.Stamp(FILE, inode, size, 0, 0, false)));
    }

    private List<VersionTracker.Verdict> observe(FileVersion version, int... seconds) {
        return IntStream.of(seconds)
                .mapToObj(second -> tracker.observe(version, TimeUnit.SECONDS.toNanos(second)))
                .toList();
    }

    @Test
    void aRenamedFileIsTakenAfterASecond() {
        assertThat(observe(FIRST, 0)).containsExactly(UNCHANGED);
        assertThat(observe(version(2, 10), 50, 51)).containsExactly(SETTLING, READY);
    }

    @Test
    void aFileThatHasShrunkInPlaceMayHaveAStalledWriter() {
        assertThat(observe(version(1, 10), 0, 9)).containsExactly(SETTLING, UNFINISHED);
        assertThat(observe(version(1, 20), 10, 19, 20)).containsExactly(UNFINISHED, UNFINISHED, READY);
    }

    @Test
    void aFileThatKeepsGrowingIsNeverTaken() {
        for (int second = 0; second < 100; second += 2) {
            assertThat(observe(version(2, 200 + second), second)).doesNotContain(READY);
        }
        assertThat(observe(version(2, 298), 100, 101)).containsExactly(UNFINISHED, READY);
    }

    @Test
    void aFileThatComesBackCountsAsWrittenInPlace() {
        tracker.observeAbsence();
        assertThat(observe(version(2, 10), 0, 9, 10)).containsExactly(SETTLING, UNFINISHED, READY);
    }

    @Test
    void aMissingLineBreakCountsOnlyIfTheVersionInUseHasOneAndNoLinkWasSwitched() {
        FileVersion cut = new FileVersion(Map.of(FILE, new FileVersion.Stamp(FILE, 2, 50, 0, 0, true)));
        FileVersion linked =
                new FileVersion(Map.of(FILE, new FileVersion.Stamp(Path.of("v2/ref.csv"), 3, 50, 0, 0, true)));

        assertThat(cut.whyIncomplete(FIRST)).get().asString().contains("middle of a line");
        assertThat(cut.whyIncomplete(cut)).isEmpty();
        assertThat(linked.whyIncomplete(FIRST)).isEmpty();
    }
}
