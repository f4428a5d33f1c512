package io.weft.format.table;

import java.util.List;
import java.util.function.Predicate;

/** The first cells of one column below a row that may be the header, without those that are empty or name a unit. */
record SampleColumn(List<String> cells) {
    /** These are enough to tell what a column holds, and they keep the start quick for a table that is very wide. */
    private static final int MOST_CELLS = 30;

    static SampleColumn of(List<SampleRow> rows, int column) {
        return new SampleColumn(rows.stream()
                .map(row -> row.cell(column))
                .filter(cell -> !CellText.meansNoValue(cell) && !CellText.isUnit(cell))
                .limit(MOST_CELLS)
                .toList());
    }

    /** Whether the text is a value or a code of the kind that this column holds. */
    boolean fits(String text) {
        if (!CellText.isValue(text) && !CellText.hasDigit(text)) {
            return false;
        }
        String pattern = CellText.pattern(text);
        return halfAre(cell -> CellText.pattern(cell).equals(pattern));
    }

    /** Whether the column holds values or codes and the text is none of them, so that it is probably their name. */
    boolean isNamedBy(String text) {
        if (CellText.meansNoValue(text) || fits(text)) {
            return false;
        }
        boolean isWord = !CellText.hasDigit(text) && !CellText.isValue(text);
        return !cells.isEmpty()
                && count(cell -> CellText.isValue(cell) || (isWord && CellText.hasDigit(cell))) * 4
                        >= cells.size() * 3L;
    }

    boolean halfAre(Predicate<String> test) {
        return !cells.isEmpty() && count(test) * 2 >= cells.size();
    }

    private long count(Predicate<String> test) {
        return cells.stream().filter(test).count();
    }
}
