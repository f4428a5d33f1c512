package io.weft.format.table;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tells the header from the titles and notes above it. The first row is the header unless a later one is shown to be:
 * a header taken from too far down would swallow data, while one from too far up fails loudly.
 */
final class HeaderFinder {
    private static final int MOST_ROWS_ABOVE = 30;
    private static final Pattern VALUE =
            Pattern.compile("(?i)[-+(\\p{Sc}]*\\d[-+\\d.,:/ TZ%)\\p{Sc}]*|true|false|[^@\\s]++@\\S+|https?://\\S+");
    private static final Pattern USUAL_NAME =
            Pattern.compile("(?i)(.*[ _.-])?(id|name|code|key|date|type|amount|description|status|number)");
    private static final Pattern PROSE = Pattern.compile("(?s)(#\\s|//).*|.*:|\\S++\\s++(\\S++\\s.*|.*\\d.*)");

    private final List<SampleRow> rows;
    private final List<String> declared;

    /** @param declared names that the topology expects in the header */
    HeaderFinder(List<SampleRow> rows, List<String> declared) {
        this.rows = rows;
        this.declared = declared;
    }

    /** The index of the header among the rows. */
    int find() {
        int header = 0;
        for (int index = 1; index < Math.min(rows.size(), MOST_ROWS_ABOVE + 1); index++) {
            if (isNames(rows.get(index)) && (outgrowsRowsAbove(index, header) || followsTitle(index, header))) {
                header = index;
            }
        }
        return header;
    }

    /** Whether the row is one cell above a wider table, and so as likely a title as a header. */
    boolean isInDoubt(int header) {
        SampleRow row = rows.get(header);
        List<SampleRow> below = below(header);
        long wider = below.stream().filter(other -> other.filled() > 1).count();
        boolean namesOneOfTwo = row.extent() == 2 && below.stream().allMatch(other -> other.extent() <= 2);
        return row.filled() == 1 && wider >= 2 && wider * 2 > below.size() && !namesOneOfTwo && !hasDeclaredNames(row);
    }

    private boolean outgrowsRowsAbove(int index, int headerSoFar) {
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

    /** A title may be as wide as its table: above one column, or when it has a comma in it. */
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
                .filter(column -> !row.cell(column).isEmpty() && !hasDigit(row.cell(column)))
                .anyMatch(column -> {
                    List<String> cells = below(index).stream()
                            .map(other -> other.cell(column))
                            .filter(cell -> !cell.isEmpty())
                            .toList();
                    return !cells.isEmpty() && cells.stream().allMatch(HeaderFinder::hasDigit);
                });
    }

    private boolean followsGap(int index) {
        return rows.get(index).line() > rows.get(index - 1).lastLine() + 1;
    }

    private List<SampleRow> below(int index) {
        return rows.subList(index + 1, rows.size());
    }

    private boolean hasDeclaredNames(SampleRow row) {
        return !declared.isEmpty() && row.hasAll(declared);
    }

    private static boolean isNames(SampleRow row) {
        return row.fault() == null
                && row.values().noneMatch(cell -> VALUE.matcher(cell).matches());
    }

    private static boolean hasUsualName(SampleRow row) {
        return !isComment(row)
                && row.values().anyMatch(cell -> USUAL_NAME.matcher(cell).matches());
    }

    private static boolean isProse(SampleRow row) {
        return row.values().anyMatch(cell -> PROSE.matcher(cell).matches());
    }

    private static boolean isComment(SampleRow row) {
        return row.cell(0).startsWith("# ")
                && PROSE.matcher(row.cell(0).substring(2)).matches();
    }

    private static boolean hasDigit(String cell) {
        return cell.chars().anyMatch(Character::isDigit);
    }
}
