package io.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.runtime.ClusterConnection;
import io.weft.runtime.RunEnvironment;
import io.weft.runtime.StateDirectory;
import io.weft.runtime.replay.RunHistory;
import io.weft.support.ConfigException;
import io.weft.support.Position;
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
    private EnvironmentOptions environmentOptions;

    @Override
    public Integer call() throws IOException {
        Topology topology = topologyOptions.readAlone(session(), UnaryOperator.identity());
        RunEnvironment environment = environmentOptions.environment(session(), topology.kafka());
        environment.requireClusterFor(topology.input().source());
        if (!confirmed && !ask(topology)) {
            session().err().println("Nothing was reset.");
            return ExitCode.FAILED;
        }
        try (StateDirectory.Claim claim = environment.state().topology(topology.name())) {
            if (!environment.isEmbedded()) {
                try (ClusterConnection connection = ClusterConnection.open(environment, retrier(), false)) {
                    new RunHistory(connection.cluster(), topology).reset();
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
            throw new ConfigException(Position.of("reset"), "There is nobody to ask. Add --yes to go ahead.");
        }
        return Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT));
    }
}
