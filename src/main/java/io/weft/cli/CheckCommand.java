package io.weft.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "check", description = "Reports every mistake in a topology, and reads no record.")
final class CheckCommand extends Subcommand {
    @Mixin
    private TopologyOptions topology;

    /** Taken and not used, so that a {@code run} command line can be checked as it is. */
    @Mixin
    @SuppressWarnings("UnusedVariable")
    private EnvironmentOptions environment;

    @Override
    public Integer call() {
        session().out().println(topology.plan(session(), retrier()).topology().file() + " has no mistakes.");
        return ExitCode.DONE;
    }
}
