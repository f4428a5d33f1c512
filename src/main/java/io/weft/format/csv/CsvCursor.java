package io.weft.format.csv;

import com.google.common.base.Throwables;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.weft.format.FileSettings;
import io.weft.format.Limits;
import io.weft.format.table.TableCursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rows of delimited text. A row with a broken quote ends with its line, and reading goes on below it. */
final class CsvCursor implements TableCursor {
    private static final String BROKEN_QUOTE = "a quote opens a value, but none closes it before a delimiter or the end"
            + " of a line. Close it, and write a quote inside a quoted value twice. If the file never quotes values,"
            + " set 'quotes' to false.";

    private final CsvDialect dialect;
    private final boolean guarded;
    private final Tape tape;
    private final CellBounds cells;
    private Iterator<CellBounds> parser;
    private int length;
    private boolean broken;
    /** Text that the parser went through in vain, less text that it got through. */
    private long wasted;

    CsvCursor(FileSettings settings, CsvDialect dialect) throws IOException {
        this.dialect = dialect;
        this.guarded = settings.table().escapeFormulas();
        this.tape = new Tape(settings);
        this.cells = new CellBounds(tape, dialect.delimiter().length());
        this.parser = parse(dialect, cells, tape);
    }

    private static Iterator<CellBounds> parse(CsvDialect dialect, CellBounds cells, Tape tape) {
        return CsvReader.builder()
                .fieldSeparator(dialect.delimiter())
                .commentCharacter('\uFFFF')
                .allowExtraFields(true)
                .allowMissingFields(true)
                .maxBufferSize(Limits.RECORD_BYTES + 128 * 1024)
                .build(cells, tape)
                .iterator();
    }

    @Override
    public boolean next() throws IOException {
        while (nextRow()) {
            if (tape.line() >= dialect.firstLine() && (broken || !isBlank())) {
                return true;
            }
        }
        return false;
    }

    private boolean nextRow() throws IOException {
        tape.advance(length, broken || cells.anyQuoted());
        length = 0;
        try {
            if (!parser.hasNext()) {
                return false;
            }
            broken = parser.next().isUnclosed();
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        } catch (CsvParseException failure) {
            // The parser wraps whatever is thrown below it, its own complaints included.
            if (failure.getCause() != null && !(failure.getCause() instanceof CsvParseException)) {
                Throwables.throwIfUnchecked(failure.getCause());
            }
            broken = true;
        }
        if (broken) {
            cutBrokenRow();
        } else {
            length = cells.end(cells.getFieldCount() - 1);
        }
        return true;
    }

    private void cutBrokenRow() throws IOException {
        tape.skipLineBreaks();
        int searched = tape.available();
        length = tape.cutAtEndOfLine(cells.start(cells.getFieldCount()));
        // Without a bound, a file whose every line opens a quote could take time by the square of its size.
        wasted = Math.max(0, wasted + searched - length - 32 * 1024);
        if (wasted > 8L * Limits.RECORD_BYTES) {
            throw tape.failure(BROKEN_QUOTE);
        }
        parser = parse(dialect, cells, tape);
    }

    private boolean isBlank() {
        int width = cells.getFieldCount();
        for (int cell = 0; cell < width; cell++) {
            int quotes = cells.isQuoted(cell) ? 1 : 0;
            if (quotes == 1 && (width == 1 || !dialect.quotesEverywhere())) {
                return false;
            }
            for (int i = cells.start(cell) + quotes; i < cells.end(cell) - quotes; i++) {
                if (!Character.isWhitespace(tape.charAt(i))) {
                    return false;
                }
            }
        }
        return true;
    }

    @Override
    public int width() {
        return broken ? 1 : cells.getFieldCount();
    }

    @Override
    public @Nullable String text(int column) {
        if (broken) {
            return original();
        }
        int start = cells.start(column);
        int end = cells.end(column);
        String text;
        if (!cells.isQuoted(column)) {
            if (dialect.spaced() && column > 0 && start < end && tape.charAt(start) == ' ') {
                start++;
            }
            text = start == end ? null : tape.text(start, end);
        } else if (end - start == 2) {
            text = dialect.quotesEverywhere() || isRowOfNulls() ? null : "";
        } else {
            text = tape.text(start + 1, end - 1).replace("\"\"", "\"");
        }
        return text != null && guarded ? FormulaGuard.remove(text) : text;
    }

    /** {@code "",,} is how a row of nulls differs from a blank row. */
    private boolean isRowOfNulls() {
        return cells.isQuoted(0)
                && length == 2 + (width() - 1) * dialect.delimiter().length();
    }

    /** The cells after the first that have text and no quotes. */
    List<String> unquotedAfterDelimiters() {
        return IntStream.range(1, width())
                .filter(cell -> !cells.isQuoted(cell) && cells.end(cell) > cells.start(cell))
                .mapToObj(cell -> tape.text(cells.start(cell), cells.end(cell)))
                .toList();
    }

    /** Whether every cell has quotes, though not every cell needs them. */
    boolean isNeedlesslyQuoted() {
        return !broken
                && IntStream.range(0, width()).allMatch(cell -> cells.isQuoted(cell) || text(cell) == null)
                && IntStream.range(0, width())
                        .mapToObj(this::text)
                        .anyMatch(text -> text != null
                                && !CsvDialect.misleadsUnquoted(text)
                                && !StringUtils.containsAny(
                                        text, "\"\r\n" + dialect.delimiter().charAt(0)));
    }

    @Override
    public @Nullable String fault() {
        return broken ? BROKEN_QUOTE : null;
    }

    @Override
    public long line() {
        return tape.line();
    }

    @Override
    public String original() {
        return tape.text(0, length);
    }

    @Override
    public double progress() {
        return tape.progress();
    }

    @Override
    public void close() throws IOException {
        tape.close();
    }
}
