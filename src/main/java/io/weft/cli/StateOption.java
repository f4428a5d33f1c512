package io.weft.cli;

import io.weft.runtime.StateDirectory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where local state is kept. */
final class StateOption {
    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Holds the stores and the embedded broker. Default: $WEFT_STATE_DIR, or .weft")
    private @Nullable Path folder;

    StateDirectory state(Session session) {
        return new StateDirectory(
                folder != null
                        ? folder
                        : Path.of(session.variable("WEFT_STATE_DIR").orElse(".weft")));
    }
}
