package io.weft.format;

import java.nio.charset.Charset;
import java.nio.file.Path;

/** A file to read or write, and all that the topology says of it. */
public record FileSettings(Path path, Format format, Charset encoding, TableSettings table, Declaration declaration) {}
