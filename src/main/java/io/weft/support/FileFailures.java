package io.weft.support;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Builds error messages for failed file operations, since the JDK's exceptions often give only the path. */
public final class FileFailures {
    private FileFailures() {}

    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException missing) {
            return "there is no file " + missing.getFile();
        } else if (failure instanceof AccessDeniedException denied) {
            return "there is no permission for " + denied.getFile();
        } else if (failure instanceof FileAlreadyExistsException exists) {
            return exists.getFile() + " is in the way";
        }
        return requireNonNullElse(failure.getMessage(), failure.toString());
    }

    /** @param action completes "Cannot ...", as "write out.csv" does */
    public static RunFailedException cannot(String action, IOException failure) {
        return new RunFailedException("Cannot " + action + ": " + reason(failure) + ".", failure);
    }
}
