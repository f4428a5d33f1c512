package io.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.failure.MistakeException;
import io.weft.failure.Position;
import io.weft.kafka.Application;
import io.weft.run.Connection;
import io.weft.run.Site;
import io.weft.run.StateDirectory;
import io.weft.topology.Topology;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "reset", description = "Forgets a topology's offsets and stores, so that its next run starts afresh.")
final class ResetCommand extends Subcommand {
    @Mixin
    private TopologyOptions topologyOptions;

    @Option(
            names = {"-y", "--yes"},
            description = "Does not ask first.")
    private boolean confirmed;

    @Mixin
    private SiteOptions siteOptions;

    @Override
    public Integer call() throws IOException {
        Topology topology = topologyOptions.readAlone(session(), UnaryOperator.identity());
        Site site = siteOptions.site(session(), topology.kafka());
        site.requireClusterFor(topology.input().source());
        if (!confirmed && !ask(topology)) {
            session().err().println("Nothing was reset.");
            return ExitCode.FAILED;
        }
        try (StateDirectory.Claim claim = site.state().topology(topology.name())) {
            if (!site.isEmbedded()) {
                try (Connection connection = Connection.open(site, patience(), false)) {
                    new Application(connection.cluster(), topology.name()).forget();
                }
            }
            claim.clear();
        }
        session().out().println("'" + topology.name() + "' is reset. Its outputs and rejects are as they were.");
        return ExitCode.DONE;
    }

    private boolean ask(Topology topology) throws IOException {
        session()
                .err()
                .print("Forget the offsets and stores of '" + topology.name()
                        + "'? Its next run reads the input from the start, and writes every output again. [y/N] ");
        session().err().flush();
        String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        if (answer == null) {
            session().err().println();
            throw new MistakeException(Position.of("reset"), "There is nobody to ask. Add --yes to go ahead.");
        }
        return Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT));
    }
}
