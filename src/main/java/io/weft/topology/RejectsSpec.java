package io.weft.topology;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where rejects go. If neither a topic nor a file is given, the kind of run decides.
 *
 * @param max the most rejects that a run tolerates
 */
public record RejectsSpec(@Nullable String topic, @Nullable Path file, long max) {
    public static final RejectsSpec DEFAULT = new RejectsSpec(null, null, Long.MAX_VALUE);
}
