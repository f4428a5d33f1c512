package io.weft.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.weft.failure.Patience;
import io.weft.load.ListAnswer;
import io.weft.run.RunParts;
import io.weft.topology.Topology;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What operators can learn of one process. It exists before the run does, since planning may wait out an outage. */
public final class Monitor implements AutoCloseable {
    /** A run, with all that watches it. */
    record Watched(RunParts parts, Survey survey, Inquiries inquiries) {}

    private final Topology topology;
    private final Patience patience;
    private final Watchdog watchdog;
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ProcessMeters processMeters;
    private volatile @Nullable Watched watched;

    /** @param stuckAfter how long a thread may stand still for no known reason */
    public Monitor(Topology topology, Patience patience, Duration stuckAfter) {
        this.topology = topology;
        this.patience = patience;
        this.watchdog = new Watchdog(patience, stuckAfter);
        registry.config().commonTags("topology", topology.name());
        this.processMeters = new ProcessMeters(registry, this, patience.outages());
    }

    public void watch(RunParts parts) {
        Survey survey = new Survey(parts, () -> watchdog.look(parts));
        new RunMeters(registry, parts, survey).register();
        watched = new Watched(parts, survey, new Inquiries(parts));
    }

    /** False only if a restart would help. */
    public boolean isLive() {
        return stuckThreads().isEmpty();
    }

    public boolean isReady() {
        return !patience.hasEnded()
                && watched().map(run -> run.parts().isReady()).orElse(false);
    }

    public List<String> stuckThreads() {
        return watched().map(run -> watchdog.look(run.parts())).orElse(List.of());
    }

    /** In the text format of Prometheus. */
    public String metrics() {
        return registry.scrape();
    }

    /** Holds no record's contents. */
    public JsonNode status() {
        return new Status(topology, watched())
                .toJson(state(), patience.outages().current(), stuckThreads());
    }

    private State state() {
        if (!isLive()) {
            return State.STUCK;
        } else if (patience.hasEnded()) {
            return State.STOPPING;
        } else if (!patience.outages().current().isEmpty()) {
            return State.OUTAGE;
        } else if (isReady()) {
            return State.RUNNING;
        }
        return watched()
                        .filter(run -> !run.parts().progress().steps().isEmpty())
                        .isPresent()
                ? State.LOADING
                : State.STARTING;
    }

    /** Each as JSON, newest first. */
    public List<byte[]> recentRejects() {
        return watched()
                .map(run -> run.parts().ledger().samples().recentRejects())
                .orElse(List.of());
    }

    /** @param confirmed whether even an id that is found must be confirmed with the cluster */
    public ListAnswer lookUpId(String list, String oldId, boolean confirmed) {
        return watched()
                .flatMap(run -> run.parts().references())
                .map(references -> references.shared().lookUp(list, oldId, confirmed))
                .orElse(ListAnswer.None.LOADING);
    }

    public RowsAnswer lookUpRows(String reference, List<String> key) {
        return watched().map(run -> run.inquiries().lookUp(reference, key)).orElse(Inquiries.LOADING);
    }

    private Optional<Watched> watched() {
        return Optional.ofNullable(watched);
    }

    @Override
    public void close() {
        watched().ifPresent(run -> {
            run.survey().close();
            run.inquiries().close();
        });
        processMeters.close();
        registry.close();
    }
}
