package io.weft.topology;

import io.weft.failure.Position;
import io.weft.format.FileSettings;
import io.weft.format.MessageSettings;
import java.nio.file.Path;

/** Where a pipe reads or an output writes. {@code toString} names it for people. */
public sealed interface Endpoint {
    Position position();

    record Topic(MessageSettings settings, Position position) implements Endpoint {
        public String name() {
            return settings.topic();
        }

        @Override
        public String toString() {
            return "topic " + name();
        }
    }

    record File(FileSettings settings, Position position) implements Endpoint {
        public Path path() {
            return settings.path();
        }

        @Override
        public String toString() {
            return "file " + path();
        }
    }
}
