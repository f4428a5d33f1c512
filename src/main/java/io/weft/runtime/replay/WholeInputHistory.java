package io.weft.runtime.replay;

import io.weft.connector.kafka.Cluster;
import io.weft.runtime.RejectsPlace;
import io.weft.runtime.RunEnvironment;
import io.weft.runtime.StateDirectory;
import io.weft.topology.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells the {@link RunHistory} that a local run has read its whole input, which closes the rejects that earlier runs over
 * that input left in the rejects topic.
 *
 * <p>A run of only files and databases does not contact the cluster unless it has rejects. So a run that has some leaves a
 * marker in the state directory, and the next one contacts the cluster to close them.
 */
public final class WholeInputHistory {
    private final Topology topology;
    private final Path marker;
    private final boolean rejectsGoToTopic;
    private volatile @Nullable Started started;

    private record Started(RunHistory history, Map<Integer, Long> rejectsEnds) {}

    public WholeInputHistory(Topology topology, RunEnvironment environment, StateDirectory.Claim state) {
        this.topology = topology;
        this.marker = state.folder().resolve("open-rejects");
        this.rejectsGoToTopic = RejectsPlace.file(topology, environment).isEmpty();
    }

    public boolean hasOpenRejects() {
        return rejectsGoToTopic && Files.exists(marker);
    }

    /** Notes where the rejects topic ends. It must be called before this run writes to it. */
    public void connected(Cluster cluster) {
        if (rejectsGoToTopic) {
            RunHistory history = new RunHistory(cluster, topology);
            started = new Started(history, history.rejectsEnds());
        }
    }

    /** @param inputs the files or the database, as rejects name them; empty if the run did not read them to their end */
    public void ended(List<String> inputs, long rejects) throws IOException {
        Started run = started;
        if (run == null) {
            return;
        }
        if (rejects > 0) {
            Files.write(marker, new byte[0]);
        }
        run.history().recordWholeInputs(inputs, run.rejectsEnds());
        if (rejects == 0 && !inputs.isEmpty()) {
            Files.deleteIfExists(marker);
        }
    }
}
