package io.weft.topology;

import io.weft.connector.jdbc.JdbcSettings;
import io.weft.connector.jdbc.WriteRule;
import io.weft.format.Declaration;
import io.weft.format.FilePattern;
import io.weft.format.FileSettings;
import io.weft.format.MessageSettings;
import io.weft.reference.CachedReference;
import io.weft.support.Position;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a pipe reads or an output writes. {@code toString} names it for people. */
public sealed interface Endpoint {
    Position position();

    /** Whether a reference keeps its rows on this instance, so that a lookup waits for no other system. */
    default boolean isStoredLocally() {
        return false;
    }

    record Topic(MessageSettings settings, Position position) implements Endpoint {
        @Override
        public boolean isStoredLocally() {
            return true;
        }

        public String name() {
            return settings.topic();
        }

        @Override
        public String toString() {
            return "topic " + name();
        }
    }

    /** @param cache null unless a reference asks for one */
    record Jdbc(JdbcSettings settings, WriteRule rule, CachedReference.@Nullable Limits cache) implements Endpoint {
        @Override
        public Position position() {
            return settings.position();
        }

        @Override
        public String toString() {
            return settings.toString();
        }
    }

    /**
     * @param patterns the files, folders and globs that the topology names
     * @param files what they found, in the order of reading; an output has exactly one
     */
    record File(List<FilePattern> patterns, List<FileSettings> files, Position position) implements Endpoint {
        public File(FileSettings settings, Position position) {
            this(List.of(new FilePattern(settings.path())), List.of(settings), position);
        }

        /** Those of the first file. The others differ only in their path and format. */
        public FileSettings settings() {
            return files.get(0);
        }

        /** The first file, folder or glob that the topology names. */
        public Path path() {
            return patterns.get(0).path();
        }

        @Override
        public String toString() {
            String names = patterns.stream().map(FilePattern::toString).collect(Collectors.joining(", "));
            return files.size() == 1 ? "file " + settings().path() : files.size() + " files of " + names;
        }
    }

    /** @param overwrites whether an output replaces the whole list */
    record Xref(String name, boolean overwrites, Position position) implements Endpoint {
        @Override
        public boolean isStoredLocally() {
            return true;
        }

        @Override
        public String toString() {
            return "xref list " + name;
        }
    }

    /** @param assigns whether a new key gets the next number, or is a miss */
    record Sequence(String name, boolean assigns, Declaration declaration) implements Endpoint {
        @Override
        public Position position() {
            return declaration.position();
        }

        @Override
        public String toString() {
            return "sequence " + name;
        }
    }
}
