package io.weft.format.csv;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.weft.format.Conformance;
import io.weft.format.FileSettings;
import io.weft.format.FileTarget;
import io.weft.format.Format;
import io.weft.format.Limits;
import io.weft.format.RowWriter;
import io.weft.format.TextOutput;
import io.weft.format.table.CellWriter;
import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.support.ConfigException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Writes a header, and then a line for each row. Null is an empty cell, and empty text is {@code ""}. */
final class CsvTarget implements FileTarget {
    /** Room for a cell's delimiter, quotes and guard. */
    private static final int CELL_ALLOWANCE = 4;

    private final FileSettings settings;
    private final char delimiter;
    private final Conformance conformance;
    private final RecordType type;
    private final CellWriter cells;

    CsvTarget(FileSettings settings, RecordType given) {
        this.settings = settings;
        this.delimiter = CsvDialect.delimiterOf(settings);
        this.conformance = CellWriter.conformance(settings, given);
        this.type = conformance.type();
        this.cells = new CellWriter(settings);
        if (!settings.table().quotes()) {
            throw new ConfigException(
                    settings.declaration().position(),
                    "'quotes' is only for reading. An output has quotes where a value needs them.");
        }
        try {
            TextOutput.check(
                    String.join("" + delimiter, type.names())
                            + requireNonNullElse(settings.table().dateFormat(), ""),
                    settings.encoding());
        } catch (BadValueException fault) {
            throw new ConfigException(settings.declaration().position(), "In the header, " + fault.getMessage());
        }
    }

    @Override
    public void check(Object[] given) {
        Object[] row = conformance.apply(given);
        long length = 0;
        for (int field = 0; field < row.length; field++) {
            Type fieldType = type.field(field).type();
            if (row[field] != null && (isText(fieldType) || fieldType.kind().isNested())) {
                String text = cells.text(row[field], fieldType);
                try {
                    TextOutput.check(text, settings.encoding());
                } catch (BadValueException fault) {
                    throw fault.within("field '" + type.field(field).name() + "'");
                }
                length += text.length() + CELL_ALLOWANCE;
            }
        }
        if (length > Limits.RECORD_BYTES) {
            throw new BadValueException(
                    "the row has " + length + " characters, and the limit is " + Limits.RECORD_BYTES);
        }
    }

    @Override
    public RowWriter open(OutputStream stream) throws IOException {
        return new Lines(stream);
    }

    private static boolean isText(Type type) {
        return type.kind() == Kind.VARCHAR || type.kind() == Kind.VARBINARY;
    }

    private String guard(String text) {
        return settings.table().escapeFormulas() ? FormulaGuard.add(text) : text;
    }

    private final class Lines implements RowWriter {
        private final CsvWriter csv;

        Lines(OutputStream stream) throws IOException {
            this.csv = CsvWriter.builder()
                    .fieldSeparator(delimiter)
                    .commentCharacter('\uFEFF')
                    .lineDelimiter(settings.format() == Format.TSV ? LineDelimiter.LF : LineDelimiter.CRLF)
                    .quoteStrategy(new Quoting(type.size() == 1))
                    .build(TextOutput.open(settings, stream));
            writeLine(type.names().stream().map(CsvTarget.this::guard).toArray(String[]::new));
        }

        @Override
        public void write(Object[] given) throws IOException {
            Object[] row = conformance.apply(given);
            String[] line = new String[row.length];
            boolean allNull = true;
            for (int field = 0; field < row.length; field++) {
                if (row[field] != null) {
                    Type fieldType = type.field(field).type();
                    String text = cells.text(row[field], fieldType);
                    line[field] = isText(fieldType) ? guard(text) : text;
                    allNull = false;
                }
            }
            if (allNull && line.length > 0) {
                // With no quotes, it would be a blank row, which readers skip.
                line[0] = "";
            }
            writeLine(line);
        }

        private void writeLine(String[] line) throws IOException {
            try {
                csv.writeRecord(line);
            } catch (UncheckedIOException failure) {
                throw failure.getCause();
            }
        }

        @Override
        public void close() throws IOException {
            csv.close();
        }
    }

    /** Beyond RFC 4180: quotes that keep a row from looking blank, and the delimiter from being mistaken. */
    private record Quoting(boolean oneColumn) implements QuoteStrategy {
        @Override
        public boolean quoteEmpty(int line, int field) {
            return true;
        }

        @Override
        public boolean quoteValue(int line, int field, String value) {
            return (line == 1 || oneColumn) ? CsvDialect.misleadsUnquoted(value) : value.isBlank();
        }
    }
}
