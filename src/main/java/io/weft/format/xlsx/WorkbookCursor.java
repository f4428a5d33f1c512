package io.weft.format.xlsx;

import io.weft.format.table.CellReader;
import io.weft.format.table.SampleRow;
import io.weft.format.table.TableCursor;
import io.weft.support.RunFailedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The rows of a sheet, and then those of its continuations, each of which repeats the header. */
final class WorkbookCursor implements TableCursor {
    private final Path file;
    private final Workbook workbook;
    private final List<Workbook.Sheet> sheets;
    private SheetCursor current;
    private int index;
    private @Nullable List<String> header;

    private WorkbookCursor(Path file, Workbook workbook, String name) throws IOException {
        this.file = file;
        this.workbook = workbook;
        this.sheets = workbook.withContinuations(workbook.sheets().stream()
                .filter(sheet -> sheet.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new RunFailedException(file + " has changed since the run began. Run again.")));
        this.current = new SheetCursor(workbook, sheets.get(0));
    }

    static WorkbookCursor open(Path file, String sheet) throws IOException {
        Workbook workbook = Workbook.open(file);
        try {
            return new WorkbookCursor(file, workbook, sheet);
        } catch (IOException | RuntimeException failure) {
            workbook.close();
            throw failure;
        }
    }

    @Override
    public boolean next() throws IOException {
        while (!current.next()) {
            if (index + 1 == sheets.size()) {
                workbook.strings().verify();
                return false;
            }
            current.close();
            current = new SheetCursor(workbook, sheets.get(++index));
            if (current.next() && !SampleRow.of(current).cells().equals(header)) {
                throw new RunFailedException(
                        file + ": the sheet '" + sheets.get(index).name() + "' does not begin with the first row of '"
                                + sheets.get(0).name()
                                + "', which its name says it continues. Make the headers the same, or rename it.");
            }
        }
        if (header == null) {
            header = SampleRow.of(current).cells();
        }
        return true;
    }

    @Override
    public Optional<String> continuation() {
        return index == 0
                ? Optional.empty()
                : Optional.of("sheet '" + sheets.get(index).name() + "'");
    }

    @Override
    public long line() {
        return current.line();
    }

    @Override
    public int width() {
        return current.width();
    }

    @Override
    public @Nullable String text(int column) {
        return current.text(column);
    }

    @Override
    public @Nullable Object value(int column, CellReader reader) {
        return current.value(column, reader);
    }

    @Override
    public byte[] original() {
        return current.original();
    }

    @Override
    public double progress() {
        double done =
                sheets.subList(0, index).stream().mapToLong(workbook::size).sum();
        long all = sheets.stream().mapToLong(workbook::size).sum();
        return (done + current.progress() * workbook.size(sheets.get(index))) / Math.max(1, all);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(current, workbook);
    }
}
