package io.weft.format;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/** The formats, under the names that topologies and file endings use. */
public enum Format {
    CSV,
    TSV,
    /** On a topic, one object a message. In a file, an array of objects. */
    JSON,
    JSONL,
    AVRO,
    XLSX;

    private static final String GZIP = ".gz";

    /** The format that the file's name tells, looking past {@code .gz}. */
    public static Optional<Format> of(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        String plain = Strings.CS.removeEnd(name, GZIP);
        if (plain.endsWith(".ndjson")) {
            return Optional.of(JSONL);
        }
        return Stream.of(values())
                .filter(format -> plain.endsWith("." + format))
                .findFirst();
    }

    public static boolean isGzipped(Path file) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(GZIP);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
