package io.weft.format.table;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One of the first rows of a table.
 *
 * @param cells stripped of spaces, and cut short if very long; an empty cell is empty text
 * @param fault why the row could not be split into cells, if it could not
 */
public record SampleRow(
        long line, List<String> cells, @Nullable String fault) {
    private static final int MOST_ROWS = 200;
    private static final int MOST_CHARACTERS = 1 << 20;
    private static final int LONGEST_CELL = 1 << 15;
    /** The header is told from a title by the rows below it, so a few are needed however long they are. */
    private static final int FEWEST_ROWS = 3;

    /** The first rows that have anything in them, from the given line on. */
    public static List<SampleRow> read(TableCursor cursor, long firstLine) throws IOException {
        List<SampleRow> rows = new ArrayList<>();
        long characters = 0;
        while (rows.size() < MOST_ROWS
                && (characters < MOST_CHARACTERS || rows.size() < FEWEST_ROWS)
                && cursor.next()) {
            if (cursor.line() >= firstLine) {
                SampleRow row = of(cursor);
                if (row.filled() > 0) {
                    rows.add(row);
                    characters += row.cells.stream()
                            .mapToLong(cell -> cell.length() < LONGEST_CELL ? cell.length() + 1 : MOST_CHARACTERS / 10)
                            .sum();
                }
            }
        }
        return rows;
    }

    public static SampleRow of(TableCursor cursor) {
        List<String> cells = IntStream.range(0, cursor.width())
                .mapToObj(column -> requireNonNullElse(cursor.text(column), ""))
                .map(text -> StringUtils.left(Spaces.strip(text), LONGEST_CELL))
                .toList();
        return new SampleRow(cursor.line(), cells, cursor.fault());
    }

    public int width() {
        return cells.size();
    }

    /** The width without the empty cells at the end. */
    public int extent() {
        int extent = cells.size();
        while (extent > 0 && cells.get(extent - 1).isEmpty()) {
            extent--;
        }
        return extent;
    }

    public int filled() {
        return (int) values().count();
    }

    public boolean hasAll(List<String> names) {
        return names.stream().allMatch(name -> cells.stream().anyMatch(name::equalsIgnoreCase));
    }

    String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }

    Stream<String> values() {
        return cells.stream().filter(cell -> !cell.isEmpty());
    }

    /** Whether a blank row stands between the previous row and this one. */
    boolean followsGapAfter(SampleRow previous) {
        long lineBreaks =
                previous.values().mapToLong(cell -> cell.lines().count() - 1).sum();
        return line > previous.line + lineBreaks + 1;
    }
}
