package io.weft.connector;

import io.weft.support.FileFailures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Finds stores, and clears away those that are no longer in the plan. */
public final class StoreFolders {
    private StoreFolders() {}

    /** The folders with such a name. */
    public static List<Path> list(Path parent, Predicate<String> wanted) {
        try (Stream<Path> folders = Files.list(Files.createDirectories(parent))) {
            return folders.filter(path -> wanted.test(path.getFileName().toString()))
                    .toList();
        } catch (IOException failure) {
            throw FileFailures.cannot("list the stores in " + parent, failure);
        }
    }

    public static void removeIf(Path parent, Predicate<String> obsolete) {
        try {
            for (Path folder : list(parent, obsolete)) {
                PathUtils.deleteDirectory(folder);
            }
        } catch (IOException failure) {
            throw FileFailures.cannot("clear old stores from " + parent, failure);
        }
    }
}
