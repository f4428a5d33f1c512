package io.weft.format.table;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Doubles;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Detects a table that has no header, by comparing the row that would be its header with the rows below. Taking such a
 * row for the header would lose a record.
 */
final class MissingHeader {
    private static final int SHORTEST_NUMBERING = 3;

    private final SampleRow row;
    private final List<SampleRow> below;
    private final List<SampleColumn> columns;
    private final List<Integer> numbers;
    private final boolean hasLikelyName;
    private final boolean numbersAreNames;
    private final long years;

    MissingHeader(SampleRow row, List<SampleRow> rowsBelow) {
        this.row = row;
        // Files that were joined end to end repeat their header, which does not make it data.
        this.below = rowsBelow.stream()
                .filter(other -> !other.cells().equals(row.cells()))
                .toList();
        this.columns =
                places().mapToObj(column -> SampleColumn.of(below, column)).toList();
        this.numbers = places().filter(column -> CellText.isNumber(row.cell(column)))
                .boxed()
                .toList();
        this.hasLikelyName = row.values().anyMatch(CellText::isLikelyName);
        this.years = row.values().filter(CellText::isYear).count();
        this.numbersAreNames = isNumbering() || isScale();
    }

    /** A cell which shows that the row is data, unless more of its cells show that it is a header. */
    Optional<String> evidence() {
        List<String> data = places().filter(this::isData).mapToObj(row::cell).toList();
        if (data.isEmpty()) {
            return Optional.empty();
        }
        long names = places().filter(column -> columns.get(column).isNamedBy(row.cell(column)))
                .count();
        return data.size() >= names ? Optional.of(data.get(0)) : Optional.empty();
    }

    /** Whether the cell is a number that names its column, such as a year. */
    private boolean isNumericName(int column) {
        String cell = row.cell(column);
        return (numbersAreNames && CellText.isNumber(cell))
                || (CellText.isYear(cell)
                        && (column > 0 || years > 1)
                        && !columns.get(column).halfAre(CellText::isYear));
    }

    private boolean isData(int column) {
        String cell = row.cell(column);
        if (cell.isEmpty() || isNumericName(column)) {
            return false;
        } else if (below.isEmpty()) {
            return !hasLikelyName && CellText.isValue(cell);
        }
        return columns.get(column).fits(cell) || (!hasLikelyName && recurs(column));
    }

    /** In a table of text, the one sign of data is a cell that comes again in its column. One letter may by chance. */
    private boolean recurs(int column) {
        String cell = row.cell(column);
        return below.stream().filter(other -> other.cell(column).equals(cell)).count() >= (cell.length() > 1 ? 1 : 2);
    }

    /** Columns that are numbered 0, 1, 2 as a data frame has them, or 1, 2, 3 after a first column of labels. */
    private boolean isNumbering() {
        return numbers.size() >= SHORTEST_NUMBERING
                && (numbersOf(row).indexOf(0.0) == 0 || (numbersOf(row).indexOf(1.0) == 0 && numbers.get(0) > 0))
                && countsUp(row)
                && below.stream().limit(1).noneMatch(this::countsUp);
    }

    /** A usual name and then rising numbers, as in {@code size,10,20,50}. */
    private boolean isScale() {
        return (numbers.size() > 1 || years > 0)
                && CellText.isLikelyName(row.cell(0))
                && Comparators.isInStrictOrder(numbersOf(row), Comparator.naturalOrder());
    }

    private boolean countsUp(SampleRow candidate) {
        List<Double> found = numbersOf(candidate);
        return found.size() == numbers.size()
                && IntStream.range(1, found.size()).allMatch(index -> found.get(index) - found.get(index - 1) == 1);
    }

    private List<Double> numbersOf(SampleRow candidate) {
        return numbers.stream()
                .map(column -> Doubles.tryParse(candidate.cell(column).replace(',', '.')))
                .filter(Objects::nonNull)
                .toList();
    }

    private IntStream places() {
        return IntStream.range(0, row.width());
    }
}
