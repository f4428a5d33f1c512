package io.weft.format.csv;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.RecordType;
import io.weft.format.Limits;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes the parser's cells as places on the tape, and copies none of them. */
final class CellBounds extends CsvCallbackHandler<CellBounds> {
    private final Tape tape;
    private final int delimiterLength;
    /** Where each cell ends, after its closing quote if it has one. */
    private int[] ends = new int[16];

    private boolean[] quoted = new boolean[16];
    private int count;
    private boolean anyQuoted;
    private boolean unclosed;

    CellBounds(Tape tape, int delimiterLength) {
        this.tape = tape;
        this.delimiterLength = delimiterLength;
    }

    @Override
    protected void beginRecord(long parserLine) {
        tape.skipLineBreaks();
        count = 0;
        anyQuoted = false;
        unclosed = false;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean inQuotes) {
        if (count == 0) {
            tape.skipLineBreaks();
        } else if (count == ends.length) {
            grow();
        }
        int end = start(count) + length;
        if (inQuotes) {
            anyQuoted = true;
            end += 2;
            for (int i = offset; i < offset + length; i++) {
                end += buffer[i] == '"' ? 1 : 0;
            }
            // The parser lets the end of the file close a quote.
            if (end > tape.available() || (end < tape.available() && tape.charAt(end) == '"')) {
                unclosed = true;
                return;
            }
        }
        quoted[count] = inQuotes;
        ends[count++] = end;
    }

    private void grow() {
        if (count >= Limits.COLUMNS) {
            throw tape.failure("the row has more cells than the limit of " + Limits.COLUMNS + ". Check 'delimiter'.");
        }
        ends = Arrays.copyOf(ends, 2 * count);
        quoted = Arrays.copyOf(quoted, 2 * count);
    }

    @Override
    protected @Nullable CellBounds buildRecord() {
        return count > 0 || unclosed ? this : null;
    }

    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return count;
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {
        throw new IllegalStateException("Comments are switched off");
    }

    @Override
    protected void setEmpty() {
        tape.skipLineBreaks();
    }

    /** Where the cell starts, before its opening quote. After the last sound cell comes the broken one, if any. */
    int start(int cell) {
        return cell == 0 ? 0 : ends[cell - 1] + delimiterLength;
    }

    int end(int cell) {
        return ends[cell];
    }

    boolean isQuoted(int cell) {
        return quoted[cell];
    }

    boolean anyQuoted() {
        return anyQuoted;
    }

    boolean isUnclosed() {
        return unclosed;
    }
}
