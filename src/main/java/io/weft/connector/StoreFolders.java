package io.weft.connector;

import io.weft.support.FileFailures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Clears away stores that are no longer in the plan. */
public final class StoreFolders {
    private StoreFolders() {}

    public static void removeIf(Path parent, Predicate<String> obsolete) {
        try (Stream<Path> folders = Files.list(Files.createDirectories(parent))) {
            for (Path folder : folders.filter(
                            path -> obsolete.test(path.getFileName().toString()))
                    .toList()) {
                PathUtils.deleteDirectory(folder);
            }
        } catch (IOException failure) {
            throw FileFailures.cannot("clear old stores from " + parent, failure);
        }
    }
}
