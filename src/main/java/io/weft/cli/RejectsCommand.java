package io.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.failure.Patience;
import io.weft.failure.Problems;
import io.weft.kafka.Cluster;
import io.weft.kafka.Offsets;
import io.weft.kafka.RangeReader;
import io.weft.kafka.TopicInfo;
import io.weft.kafka.Topics;
import io.weft.merge.RejectReader;
import io.weft.plan.Plan;
import io.weft.progress.Progress;
import io.weft.run.Connection;
import io.weft.run.RejectsPlace;
import io.weft.run.ReplayFeed;
import io.weft.run.Run;
import io.weft.run.RunOptions;
import io.weft.run.Site;
import io.weft.topology.Endpoint;
import io.weft.topology.Topology;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rejects",
        description = "Reads a topology's rejects, or sends them through it again.",
        subcommands = {RejectsCommand.Show.class, RejectsCommand.Replay.class})
final class RejectsCommand {
    private RejectsCommand() {}

    @Command(name = "show", description = "Prints the rejects that have not been replayed, as JSON Lines.")
    static final class Show extends Subcommand {
        @Mixin
        private TopologyOptions topologyOptions;

        @Option(names = "--all", description = "Prints those that have been replayed too.")
        private boolean all;

        @Mixin
        private SiteOptions siteOptions;

        @Override
        public Integer call() throws IOException {
            Topology topology = topologyOptions.readAlone(session(), UnaryOperator.identity());
            Site site = siteOptions.site(session(), topology.kafka());
            if (topology.rejects().file() == null) {
                site.requireClusterFor(topology.input().source());
            }
            Path file = RejectsPlace.file(topology, site).orElse(null);
            if (file == null) {
                try (Connection connection = Connection.open(site, patience(), false)) {
                    new Topics(connection.cluster())
                            .find(RejectsPlace.topic(topology))
                            .ifPresent(topic -> print(connection.cluster(), topology, topic));
                }
            } else if (Files.exists(file)) {
                try (BufferedReader lines = Files.newBufferedReader(file)) {
                    lines.transferTo(session().out());
                }
            }
            return ExitCode.DONE;
        }

        private void print(Cluster cluster, Topology topology, TopicInfo topic) {
            Offsets offsets = new Offsets(cluster, topic);
            RejectReader rejects = new RejectReader(topology.name());
            try (RangeReader reader = new RangeReader(cluster, topic.name())) {
                reader.read(
                        all ? offsets.starts() : ReplayFeed.firstUnreplayed(cluster, topology, topic),
                        offsets.highEnds(),
                        record -> {
                            if (rejects.owns(record.value())) {
                                session().out().println(new String(record.value(), UTF_8));
                            }
                        });
            }
        }
    }

    @Command(
            name = "replay",
            description = "Sends each reject through this topology again, once. The topology may be running.")
    static final class Replay extends Subcommand {
        @Mixin
        private TopologyOptions topologyOptions;

        @Mixin
        private SummaryOption summaryOption;

        @Mixin
        private SiteOptions siteOptions;

        @Override
        public Integer call() throws IOException {
            Problems problems = new Problems();
            Topology topology = topologyOptions.read(session(), problems);
            RunOptions options = new RunOptions(siteOptions.site(session(), topology.kafka()), true, false, null);
            options.check(topology, problems);
            if (!(topology.input().source() instanceof Endpoint.Topic)
                    || topology.rejects().file() != null) {
                problems.add(
                        topology.input().source().position(),
                        "Only the rejects of a topic, kept in a topic, can be replayed."
                                + " Mend what was wrong, and run the topology again from the start.");
            }
            topology.outputs().stream()
                    .filter(output -> output.grouping() != null)
                    .forEach(output -> problems.add(
                            output.position(),
                            "A replay cannot add to the totals of '" + output.name()
                                    + "'. Run with --from-beginning to count everything again."));
            Patience patience = session().untilStopped(Patience.upTo(topology.outageLimit()));
            Plan plan = TopologyOptions.plan(session(), topology, patience, problems);
            try (Progress progress = session().newProgress()) {
                Run run = new Run(plan, options, patience, progress);
                return summaryOption.accountFor(run, run::replay, options.site(), patience, session());
            }
        }
    }
}
