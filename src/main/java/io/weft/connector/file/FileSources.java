package io.weft.connector.file;

import io.weft.format.FileFormat;
import io.weft.format.FilePattern;
import io.weft.format.FileSet;
import io.weft.format.FileSettings;
import io.weft.format.FileSource;
import io.weft.format.catalog.Formats;
import io.weft.support.ConfigException;
import io.weft.support.FileFailures;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Opens files in their formats. */
public final class FileSources {
    private FileSources() {}

    public static FileSource open(FileSettings settings) {
        try {
            return Formats.fileFormat(settings.format()).source(settings);
        } catch (IOException failure) {
            throw new ConfigException(
                    settings.declaration().position(),
                    "Cannot read " + settings.path() + ": " + FileFailures.reason(failure) + ".");
        }
    }

    /** The files of a pipe, as one source. */
    public static FileSource open(FileEndpoint endpoint) {
        List<FileSettings> files = endpoint.files();
        List<Path> paths = files.stream().map(FileSettings::path).toList();
        for (Path path : paths) {
            FilePattern unmatched = new FilePattern(path);
            if (unmatched.isFolderOrGlob()) {
                throw new ConfigException(endpoint.position(), unmatched.nothingFound());
            } else if (!Files.isRegularFile(path)) {
                throw new ConfigException(endpoint.position(), "There is no file " + path + ".");
            }
        }
        FileFormat format = Formats.fileFormat(endpoint.settings().format());
        boolean alike =
                files.stream().allMatch(file -> format.getClass().isInstance(Formats.fileFormat(file.format())));
        try {
            return new FileSet(
                    paths,
                    alike
                            ? format.sources(files)
                            : files.stream().map(file -> open(file)).toList(),
                    endpoint.position());
        } catch (IOException failure) {
            String file = failure instanceof FileSystemException named
                    ? named.getFile()
                    : endpoint.path().toString();
            throw new ConfigException(
                    endpoint.position(), "Cannot read " + file + ": " + FileFailures.reason(failure) + ".");
        }
    }
}
