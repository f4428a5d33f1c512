package io.weft.cli;

import io.weft.failure.Patience;
import io.weft.failure.Problems;
import io.weft.http.HttpServer;
import io.weft.plan.Plan;
import io.weft.progress.Progress;
import io.weft.run.Run;
import io.weft.run.RunOptions;
import io.weft.topology.Topology;
import java.io.IOException;
import java.util.concurrent.CancellationException;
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

    @Mixin
    private SummaryOption summaryOption;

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
            Plan plan = TopologyOptions.plan(session(), topology, patience, problems);
            try (Progress progress = session().newProgress()) {
                Run run = new Run(plan, options, patience, progress);
                if (server != null) {
                    server.monitor().watch(run.parts());
                }
                return summaryOption.accountFor(run, run::execute, options.site(), patience, session());
            }
        } catch (CancellationException stopped) {
            if (bounded || !patience.hasEnded()) {
                throw stopped;
            }
            return ExitCode.DONE;
        }
    }
}
