package io.weft.format.infer;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Ints;
import io.weft.record.BadValueException;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the narrowest type that can hold every cell of a text column without changing any of them. */
final class ColumnGuess {
    /** Longer runs of digits are card numbers and other codes far more often than amounts. */
    private static final int MOST_WHOLE_DIGITS = 18;

    private static final int MOST_DECIMAL_DIGITS = 38;

    /** A number that would be written back as it is: with no plus sign, exponent, leading zero or negative zero. */
    private static final Pattern NUMBER =
            Pattern.compile("(?!-0(\\.0+)?$)-?(?<whole>0|[1-9]\\d*+)(\\.(?<fraction>\\d++))?");

    /** Text such as 1.234, which is a whole number with a thousands separator in countries that use a decimal comma. */
    private static final Pattern MAYBE_GROUPED = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

    private static final String DAY = "\\d{4}-\\d\\d-\\d\\d";
    private static final String CLOCK = "\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?";
    private static final Map<Type, Pattern> SPELLINGS = Map.of(
            Type.BOOLEAN, Pattern.compile("true|false|TRUE|FALSE|True|False"),
            Type.DATE, Pattern.compile(DAY),
            Type.TIME, Pattern.compile(CLOCK),
            Type.TIMESTAMP, Pattern.compile(DAY + "[T ]" + CLOCK),
            Type.TIMESTAMPTZ, Pattern.compile(DAY + "[T ]" + CLOCK + "(Z|[+-]\\d\\d(:?\\d\\d)?)"));

    private final Set<Type> candidates = new HashSet<>(SPELLINGS.keySet());
    private boolean empty = true;
    private boolean numbers = true;
    private boolean fitsInt = true;
    private boolean pointIsDecimal;
    private int wholeDigits;
    private int scale;

    void observe(String cell) {
        empty = false;
        candidates.removeIf(type -> !spells(cell, type));
        if (!numbers) {
            return;
        }
        Matcher number = NUMBER.matcher(cell);
        numbers = number.matches();
        if (numbers) {
            wholeDigits = Math.max(wholeDigits, number.group("whole").length());
            scale = Math.max(
                    scale, requireNonNullElse(number.group("fraction"), "").length());
            pointIsDecimal = pointIsDecimal
                    || (cell.contains(".") && !MAYBE_GROUPED.matcher(cell).matches());
            fitsInt &= Ints.tryParse(cell) != null;
        }
    }

    private static boolean spells(String cell, Type type) {
        if (!requireNonNull(SPELLINGS.get(type)).matcher(cell).matches()) {
            return false;
        }
        try {
            Texts.parse(cell, type);
            return true;
        } catch (BadValueException noSuchDay) {
            return false;
        }
    }

    Type type() {
        if (empty) {
            return Type.VARCHAR;
        } else if (!numbers) {
            return candidates.stream().findFirst().orElse(Type.VARCHAR);
        } else if (scale == 0) {
            return fitsInt ? Type.INT : wholeDigits <= MOST_WHOLE_DIGITS ? Type.BIGINT : Type.VARCHAR;
        }
        // A sample seldom has the largest amount, so the precision leaves room.
        int precision = wholeDigits + scale <= MOST_WHOLE_DIGITS ? MOST_WHOLE_DIGITS : MOST_DECIMAL_DIGITS;
        return pointIsDecimal && wholeDigits + scale <= precision ? new Type.Decimal(precision, scale) : Type.VARCHAR;
    }
}
