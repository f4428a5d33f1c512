package io.weft.cli;

import io.weft.failure.Patience;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command below {@code weft}. It returns its exit code. */
abstract class Subcommand implements Callable<Integer> {
    /** For commands that have no topology to say how long they wait. */
    private static final Duration OUTAGE_LIMIT = Duration.ofMinutes(1);

    @Spec
    private CommandSpec spec;

    final Session session() {
        return ((WeftCommand) spec.root().userObject()).session;
    }

    final Patience patience() {
        return session().untilStopped(Patience.upTo(OUTAGE_LIMIT));
    }
}
