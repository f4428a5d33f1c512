package io.weft.runtime.local;

import io.weft.connector.LocalOutput;
import io.weft.connector.LocalRunContext;
import io.weft.connector.RunResources;
import io.weft.connector.kafka.Cluster;
import io.weft.merge.count.CommittedCounts;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.support.Retrier;
import io.weft.support.progress.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The {@link LocalRunContext} of one run. It closes what the outputs share. */
public final class LocalResources implements LocalRunContext, Closeable {
    private final Plan plan;
    private final Retrier retrier;
    private final Progress progress;
    private final CommittedCounts counts;
    private final Path folder;
    private final Supplier<Cluster> cluster;
    private final RunResources resources = new RunResources();
    private final LocalOutput rejects;

    public LocalResources(
            Plan plan,
            Retrier retrier,
            Progress progress,
            CommittedCounts counts,
            Path folder,
            Supplier<Cluster> cluster,
            Function<LocalRunContext, LocalOutput> rejects) {
        this.plan = plan;
        this.retrier = retrier;
        this.progress = progress;
        this.counts = counts;
        this.folder = folder;
        this.cluster = cluster;
        this.rejects = resources.closeLater(rejects.apply(this));
    }

    /** Opens every output of the plan, and returns them followed by the rejects. They are closed with this. */
    public List<LocalOutput> openOutputs(Function<OutputPlan, LocalOutput> opener) {
        List<LocalOutput> outputs = new ArrayList<>();
        plan.outputs().forEach(output -> outputs.add(resources.closeLater(opener.apply(output))));
        outputs.add(rejects);
        return outputs;
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public Retrier retrier() {
        return retrier;
    }

    @Override
    public Progress progress() {
        return progress;
    }

    @Override
    public CommittedCounts counts() {
        return counts;
    }

    @Override
    public Path folder() {
        return folder;
    }

    @Override
    public Cluster cluster() {
        return cluster.get();
    }

    @Override
    public <T extends Closeable> T shared(Class<T> type, Function<LocalRunContext, T> factory) {
        return resources.shared(type, () -> factory.apply(this));
    }

    @Override
    public LocalOutput rejects() {
        return rejects;
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
