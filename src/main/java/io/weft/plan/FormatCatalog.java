package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.format.FileFormat;
import io.weft.format.FilePattern;
import io.weft.format.FileSet;
import io.weft.format.FileSettings;
import io.weft.format.FileSource;
import io.weft.format.RegistrySettings;
import io.weft.format.catalog.Formats;
import io.weft.format.catalog.MessageFormats;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;
import io.weft.support.FileFailures;
import io.weft.support.Retrier;
import io.weft.topology.Endpoint;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The real catalog: it asks the formats, which read the heads of files, schemas and the registry. */
public final class FormatCatalog implements Catalog {
    private final MessageFormats messages;

    public FormatCatalog(@Nullable RegistrySettings registry, Retrier retrier) {
        this.messages = new MessageFormats(registry, retrier);
    }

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
    public static FileSource open(Endpoint.File endpoint) {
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

    public MessageFormats messages() {
        return messages;
    }

    @Override
    public Source source(String pipe, Endpoint endpoint) {
        if (endpoint instanceof Endpoint.Topic topic) {
            return new Source.Topic(topic, messages.source(topic.settings()), messages.keyDecoder(topic.settings()));
        }
        Endpoint.File file = (Endpoint.File) endpoint;
        return new Source.File(file, open(file));
    }

    @Override
    public Target target(Endpoint endpoint, RecordType type, @Nullable Expression key) {
        if (endpoint instanceof Endpoint.Topic topic) {
            return new Target.Topic(
                    topic.name(),
                    messages.encoder(topic.settings(), type),
                    key == null ? null : new Target.Key(key, messages.keyEncoder(topic.settings(), key.type())));
        }
        FileSettings settings = ((Endpoint.File) endpoint).settings();
        try {
            return new Target.File(
                    settings.path(), Formats.fileFormat(settings.format()).target(settings, type));
        } catch (IOException failure) {
            throw new ConfigException(
                    endpoint.position(), "Cannot use this output: " + FileFailures.reason(failure) + ".");
        }
    }
}
