package io.weft.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.drain.PendingFile;
import io.weft.failure.Patience;
import io.weft.failure.Problems;
import io.weft.http.HttpServer;
import io.weft.metrics.Summary;
import io.weft.plan.Plan;
import io.weft.progress.Progress;
import io.weft.run.Run;
import io.weft.run.RunOptions;
import io.weft.run.Site;
import io.weft.topology.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Runs a topology: to the end of a file, or on a topic until it is stopped.")
final class RunCommand extends Subcommand {
    @Mixin
    private TopologyOptions topologyOptions;

    @Option(names = "--until-end", description = "Stops at the end that the input topic has now.")
    private boolean untilEnd;

    @Option(
            names = "--from-beginning",
            description = "Forgets the offsets, and reads the input topic again from its start.")
    private boolean fromBeginning;

    @Option(names = "--summary", paramLabel = "FILE", description = "Writes the counts as JSON when the run ends.")
    private @Nullable Path summaryFile;

    @Mixin
    private HttpOptions httpOptions;

    @Mixin
    private SiteOptions siteOptions;

    @Override
    public Integer call() throws IOException {
        Problems problems = new Problems();
        Topology topology = topologyOptions.read(session(), problems);
        RunOptions options = new RunOptions(
                siteOptions.site(session(), topology.kafka()), untilEnd, fromBeginning, httpOptions.address());
        options.check(topology, problems);
        boolean bounded = options.isBounded(topology);
        Patience patience =
                session().untilStopped(bounded ? Patience.upTo(topology.outageLimit()) : Patience.endless());
        try (HttpServer server =
                problems.count() > 0 ? null : httpOptions.open(options, topology, patience, session())) {
            Summary summary =
                    run(TopologyOptions.plan(session(), topology, patience, problems), options, patience, server);
            return summary.rejects() > 0 ? ExitCode.REJECTS : ExitCode.DONE;
        } catch (CancellationException stopped) {
            if (bounded) {
                throw stopped;
            }
            return ExitCode.DONE;
        }
    }

    private Summary run(Plan plan, RunOptions options, Patience patience, @Nullable HttpServer server)
            throws IOException {
        Optional.ofNullable(summaryFile).ifPresent(PendingFile::checkWritable);
        try (Progress progress = session().newProgress()) {
            Run run = new Run(plan, options, patience, progress);
            if (server != null) {
                server.monitor().watch(run.parts());
            }
            boolean done = false;
            try {
                run.execute();
                done = true;
                return run.summary();
            } finally {
                // What a failed or stopped run has committed stays, so it is accounted for too.
                if (done || run.summary().read() > 0 || patience.hasEnded()) {
                    report(run.summary(), plan, options.site());
                }
            }
        }
    }

    private void report(Summary summary, Plan plan, Site site) throws IOException {
        String text = SummaryText.of(summary, plan, site);
        if (session().variable(Main.LOG_FORMAT).filter("json"::equalsIgnoreCase).isPresent()) {
            // A container's log has both streams in one.
            LoggerFactory.getLogger(RunCommand.class).info("{}", text.strip());
        } else {
            session().out().print(text);
        }
        if (summaryFile != null) {
            try (PendingFile file = new PendingFile(summaryFile)) {
                new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(file.stream(), summary);
                file.publish();
            }
        }
    }
}
