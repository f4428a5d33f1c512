package io.weft.format.xlsx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.weft.format.Limits;
import io.weft.format.table.CellReader;
import io.weft.format.table.TableCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** The rows of one sheet. */
final class SheetCursor implements TableCursor {
    private static final int LETTERS = 26;

    private final Workbook workbook;
    private final XmlPart part;
    private final long size;
    private final List<@Nullable Cell> cells = new ArrayList<>();
    private long line;

    SheetCursor(Workbook workbook, Workbook.Sheet sheet) throws IOException {
        this.workbook = workbook;
        this.part = workbook.part(sheet.part());
        this.size = workbook.size(sheet);
    }

    @Override
    public boolean next() throws IOException {
        while (part.next()) {
            if (part.is("row")) {
                int number = part.number("r", 0);
                line = number > 0 ? number : line + 1;
                if (readRow()) {
                    return true;
                }
            } else if (part.is("extLst") || part.is("AlternateContent")) {
                part.skip();
            }
        }
        return false;
    }

    /** Whether the row has anything but spaces in it. */
    private boolean readRow() throws IOException {
        cells.clear();
        boolean filled = false;
        long length = 0;
        int column = -1;
        while (part.nextWithin("row")) {
            if (!part.is("c")) {
                continue;
            }
            column = column(part.attribute("r"), column + 1);
            Cell cell = readCell();
            if (cell != null) {
                length += cell.stored().length();
                part.checkLength(length);
                while (cells.size() <= column) {
                    cells.add(null);
                }
                cells.set(column, cell);
                filled = filled || !cell.stored().isBlank();
            }
        }
        return filled;
    }

    private int column(@Nullable String reference, int next) {
        int number = 0;
        for (int i = 0; reference != null && i < reference.length() && number <= Limits.COLUMNS; i++) {
            int letter = Character.toUpperCase(reference.charAt(i)) - 'A';
            if (letter < 0 || letter >= LETTERS) {
                break;
            }
            number = number * LETTERS + letter + 1;
        }
        int column = number == 0 ? next : number - 1;
        if (column >= Limits.COLUMNS) {
            throw part.failure("has more cells in row " + line + " than the limit of " + Limits.COLUMNS + ".");
        }
        return column;
    }

    private @Nullable Cell readCell() throws IOException {
        String type = requireNonNullElse(part.attribute("t"), "n");
        NumberFormat format = workbook.format(part.number("s", 0));
        String stored = null;
        String formula = null;
        while (part.nextWithin("c")) {
            if (part.is("v")) {
                stored = part.text();
            } else if (part.is("is")) {
                stored = part.richText();
                type = "inlineStr";
            } else if (part.is("f")) {
                formula = part.text();
            }
        }
        if (stored == null || stored.isEmpty()) {
            boolean gaveEmptyText = stored != null && type.equals("str");
            return formula == null || gaveEmptyText
                    ? null
                    : new Cell(Cell.Content.NO_RESULT, "=" + formula, format, false);
        }
        Cell.Content content = switch (type) {
            case "n" -> Cell.Content.NUMBER;
            case "b" -> Cell.Content.BOOLEAN;
            case "d" -> Cell.Content.ISO_DATE;
            case "e" -> Cell.Content.ERROR;
            default -> Cell.Content.TEXT;
        };
        String text = type.equals("s") ? shared(stored) : type.equals("str") ? Escapes.remove(stored) : stored;
        return text.isEmpty() ? null : new Cell(content, text, format, workbook.countsFrom1904());
    }

    private String shared(String number) throws IOException {
        String text = workbook.strings().get(part.number(number));
        if (text == null) {
            throw part.damaged("row " + line + " refers to a string that the workbook lacks");
        }
        return text;
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public int width() {
        return cells.size();
    }

    @Override
    public @Nullable String text(int column) {
        Cell cell = cell(column);
        return cell == null ? null : cell.text();
    }

    @Override
    public @Nullable Object value(int column, CellReader reader) {
        Cell cell = cell(column);
        return cell == null ? null : cell.read(reader);
    }

    private @Nullable Cell cell(int column) {
        return column < cells.size() ? cells.get(column) : null;
    }

    /** The row as a line of CSV. */
    @Override
    public byte[] original() {
        return IntStream.range(0, width())
                .mapToObj(column -> StringEscapeUtils.escapeCsv(requireNonNullElse(text(column), "")))
                .collect(Collectors.joining(","))
                .getBytes(UTF_8);
    }

    @Override
    public double progress() {
        return size == 0 ? 1 : (double) part.bytesRead() / size;
    }

    @Override
    public void close() throws IOException {
        part.close();
    }
}
