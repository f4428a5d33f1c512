package io.weft.topology;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the command line changes in a topology.
 *
 * @param assignments each {@code a.b.c=VALUE}
 * @param files a file to put in place of the pipe or output of that name
 */
public record Overrides(
        List<String> assignments, Map<String, Path> files, Function<String, @Nullable String> environment) {
    public static final Overrides NONE = new Overrides(List.of(), Map.of(), System::getenv);

    public Overrides withFile(String name, Path file) {
        Map<String, Path> more = new LinkedHashMap<>(files);
        more.put(name, file);
        return new Overrides(assignments, more, environment);
    }
}
