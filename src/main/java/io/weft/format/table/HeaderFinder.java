package io.weft.format.table;

import io.weft.record.BadValueException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds the header among the first rows of a table. It is the first row, unless a later one is shown to be the header
 * and the rows above it to be titles or notes. Where the evidence is weak, the finder says so and does not guess.
 */
final class HeaderFinder {
    static final int MOST_ROWS_ABOVE = 30;

    private final List<SampleRow> rows;
    private final List<String> declared;
    private final boolean delimited;

    /**
     * @param declared names that the topology expects in the header
     * @param delimited whether the table is delimited text, and not a sheet
     */
    HeaderFinder(List<SampleRow> rows, List<String> declared, boolean delimited) {
        this.delimited = delimited;
        this.rows = rows;
        this.declared = declared;
    }

    /**
     * @param index of the most likely header among the rows
     * @param doubt why that row may not be the header, and what the user can set
     */
    record Finding(int index, Optional<String> doubt) {}

    Finding find() {
        int header = belowNarrowTitles();
        if (hasDeclaredNames(rows.get(header))) {
            return new Finding(header, Optional.empty());
        } else if (isOneCellAboveWiderRows(header)) {
            return inDoubt(
                    header,
                    "has only " + quoteFirstCell(header) + ", and the rows below it have more cells, so it may be a"
                            + " title or a header. Set 'headerLine' to the line of the header, or 'columns' if there is none."
                            + (delimited
                                    ? " If the file has one column, set 'delimiter' to a character that it lacks."
                                    : ""));
        }
        Optional<WideNotes.Rival> rival = new WideNotes(rows, header).rival();
        if (rival.isPresent()) {
            int other = rival.get().index();
            return rival.get().certain() || hasDeclaredNames(rows.get(other))
                    ? new Finding(other, Optional.empty())
                    : inDoubt(
                            header,
                            "begins with " + quoteFirstCell(header) + " and may be the header, or a note above a header"
                                    + " on line " + rows.get(other).line() + ", which begins with "
                                    + quoteFirstCell(other) + ". Set 'headerLine' to the line of the header.");
        }
        Optional<String> data = new MissingHeader(rows.get(header), below(header)).evidence();
        return data.isEmpty()
                ? new Finding(header, Optional.empty())
                : inDoubt(
                        header,
                        "looks like data and not like a header, since it has " + BadValueException.quote(data.get())
                                + ". If the file has no header, name its columns in 'columns'. If this line is the"
                                + " header, set 'headerLine' to "
                                + rows.get(header).line() + ".");
    }

    private Finding inDoubt(int header, String why) {
        return new Finding(header, Optional.of("line " + rows.get(header).line() + " " + why));
    }

    private String quoteFirstCell(int index) {
        return BadValueException.quote(rows.get(index).values().findFirst().orElseThrow());
    }

    /** The first row, or a later one that has only narrower rows or prose above it. */
    private int belowNarrowTitles() {
        int header = 0;
        for (int index = 1; index < Math.min(rows.size(), MOST_ROWS_ABOVE + 1); index++) {
            if (isNames(rows.get(index)) && (isWiderHeader(index, header) || followsTitle(index, header))) {
                header = index;
            }
        }
        // The declared names settle it, however wide the notes above them are.
        return hasDeclaredNames(rows.get(header))
                ? header
                : IntStream.range(header, Math.min(rows.size(), MOST_ROWS_ABOVE + 1))
                        .filter(index -> declared.size() > 1 && hasDeclaredNames(rows.get(index)))
                        .findFirst()
                        .orElse(header);
    }

    private boolean isOneCellAboveWiderRows(int header) {
        SampleRow row = rows.get(header);
        List<SampleRow> below = below(header);
        long wider = below.stream().filter(other -> other.filled() > 1).count();
        boolean namesOneOfTwo = row.extent() == 2 && below.stream().allMatch(other -> other.extent() <= 2);
        return row.filled() == 1 && wider >= 2 && wider * 2 > below.size() && !namesOneOfTwo;
    }

    /** Whether this row starts a table that is wider than every row above it, and looks more like its header. */
    private boolean isWiderHeader(int index, int headerSoFar) {
        SampleRow row = rows.get(index);
        List<SampleRow> above = rows.subList(0, index);
        if (!above.stream()
                .allMatch(other -> other.extent() < row.extent()
                        || other.filled() * 2 < row.filled()
                        || (isComment(other) && !isComment(row)))) {
            return false;
        }
        boolean onlyTitles = above.stream().allMatch(other -> other.filled() == 1 || isComment(other));
        int widestAbove = above.stream().mapToInt(SampleRow::filled).max().orElse(0);
        List<SampleRow> below = below(index);
        long asWide = below.stream()
                .filter(other -> onlyTitles ? other.width() >= Math.min(2, row.width()) : other.extent() > widestAbove)
                .count();
        if (asWide * 2 < below.size() || (hasDeclaredNames(rows.get(0)) && !hasDeclaredNames(row))) {
            return false;
        }
        if (hasDeclaredNames(row) || hasUsualName(row)) {
            return true;
        }
        SampleRow rival = rows.get(headerSoFar);
        boolean setApart = followsGap(index) || above.stream().anyMatch(HeaderFinder::isProse);
        if (isNames(rival) && hasUsualName(rival) && (index == headerSoFar + 1 || !followsGap(index))) {
            return false;
        } else if (onlyTitles) {
            return setApart || namesColumnOfValues(index);
        }
        return namesColumnOfValues(index) && (setApart || index > headerSoFar + 1 || !isNames(rival));
    }

    /** Whether prose and a blank row stand above this row. Such a title may be as wide as a narrow table. */
    private boolean followsTitle(int index, int headerSoFar) {
        List<SampleRow> above = rows.subList(0, index);
        return headerSoFar == 0
                && followsGap(index)
                && above.stream().allMatch(other -> isProse(other) && !hasUsualName(other) && !hasDeclaredNames(other))
                && (hasDeclaredNames(rows.get(index)) || hasUsualName(rows.get(index)));
    }

    /** Whether a cell with no digit stands above a column in which every cell has one. */
    private boolean namesColumnOfValues(int index) {
        SampleRow row = rows.get(index);
        return IntStream.range(0, row.width())
                .filter(column -> !row.cell(column).isEmpty() && !CellText.hasDigit(row.cell(column)))
                .anyMatch(column -> {
                    List<String> cells = below(index).stream()
                            .map(other -> other.cell(column))
                            .filter(cell -> !cell.isEmpty())
                            .toList();
                    return !cells.isEmpty() && cells.stream().allMatch(CellText::hasDigit);
                });
    }

    private boolean followsGap(int index) {
        return rows.get(index).followsGapAfter(rows.get(index - 1));
    }

    private List<SampleRow> below(int index) {
        return rows.subList(index + 1, rows.size());
    }

    private boolean hasDeclaredNames(SampleRow row) {
        return !declared.isEmpty() && row.hasAll(declared);
    }

    private static boolean isNames(SampleRow row) {
        return row.fault() == null && row.values().noneMatch(CellText::isValue);
    }

    private static boolean hasUsualName(SampleRow row) {
        return !isComment(row) && row.values().anyMatch(CellText::isUsualName);
    }

    private static boolean isProse(SampleRow row) {
        return row.values().anyMatch(CellText::isProse);
    }

    private static boolean isComment(SampleRow row) {
        return row.cell(0).startsWith("# ") && CellText.isProse(row.cell(0).substring(2));
    }
}
