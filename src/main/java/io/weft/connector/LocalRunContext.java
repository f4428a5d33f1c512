package io.weft.connector;

import io.weft.connector.kafka.Cluster;
import io.weft.merge.count.CommittedCounts;
import io.weft.plan.Plan;
import io.weft.support.Retrier;
import io.weft.support.progress.Progress;
import java.io.Closeable;
import java.nio.file.Path;
import java.util.function.Function;

/** What the input and the outputs of a local run get from it. */
public interface LocalRunContext {
    Plan plan();

    Retrier retrier();

    Progress progress();

    CommittedCounts counts();

    /** Where temporary files go. */
    Path folder();

    /** The first call starts the embedded broker or contacts the user's cluster. A run that never asks has neither. */
    Cluster cluster();

    /** The run's one object of this class, for outputs that write together. The run closes it. */
    <T extends Closeable> T shared(Class<T> type, Function<LocalRunContext, T> factory);

    /** Where a row goes that its target refuses. */
    LocalOutput rejects();

    /** Whether the run has more rejects than {@code rejects.max}, so that nothing more may be committed. */
    default boolean hasTooManyRejects() {
        return counts().summary().rejects() > plan().topology().rejects().max();
    }
}
