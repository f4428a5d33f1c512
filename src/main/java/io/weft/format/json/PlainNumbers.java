package io.weft.format.json;

import com.google.common.math.LongMath;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Short numbers of plain digits, with perhaps a minus and a decimal point, read straight from their bytes. */
public final class PlainNumbers {

    /** A double holds these digits and their power of ten exactly, so dividing them rounds correctly. */
    private static final int DIGITS_OF_A_DOUBLE = 15;

    private PlainNumbers() {}

    /**
     * Null for any other spelling, and where the type does not take the number as it is spelled.
     *
     * @throws io.weft.record.BadValueException if the number does not fit a DECIMAL type
     */
    public static @Nullable Object read(byte[] bytes, int from, int to, Type type, boolean pointIsDecimal) {
        boolean negative = to > from && bytes[from] == '-';
        int start = negative ? from + 1 : from;
        if (start == to || to - start > JsonScanner.DIGITS_OF_A_LONG) {
            return null;
        }
        long digits = 0;
        int scale = 0;
        for (int offset = start; offset < to; offset++) {
            int digit = bytes[offset] - '0';
            if (digit >= 0 && digit <= 9) {
                digits = digits * 10 + digit;
            } else if (bytes[offset] == '.' && pointIsDecimal && scale == 0 && offset < to - 1) {
                scale = to - offset - 1;
            } else {
                return null;
            }
        }
        long unscaled = negative ? -digits : digits;
        return switch (type.kind()) {
            case BIGINT -> scale == 0 ? Long.valueOf(unscaled) : null;
            case INT -> scale == 0 && unscaled == (int) unscaled ? Integer.valueOf((int) unscaled) : null;
            case DECIMAL -> Values.convert(BigDecimal.valueOf(unscaled, scale), type);
            case DOUBLE ->
                to - start > DIGITS_OF_A_DOUBLE
                        ? null
                        : Double.valueOf((negative ? -1.0 : 1.0) * digits / LongMath.pow(10, scale));
            default -> null;
        };
    }
}
