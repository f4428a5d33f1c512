package io.weft.format.xlsx;

import io.weft.record.Texts;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/**
 * A cell's number format, which tells whether the stored number is a plain number, a date or a time.
 *
 * @param wholeDigits the least number of digits before the point; zeros pad the rest, as in a postal code
 * @param decimals the least number of digits after the point
 */
record NumberFormat(Meaning meaning, int wholeDigits, int decimals) {
    static final NumberFormat GENERAL = new NumberFormat(Meaning.NUMBER, 0, 0);
    /** The significant digits that a spreadsheet shows. Any further digits in a file are floating-point error. */
    static final int DIGITS = 15;

    private static final int LONGEST_CODE = 255;
    private static final MathContext SHOWN = new MathContext(DIGITS);
    private static final double EXACT_WHOLE_NUMBERS = 0x1p53;
    private static final Pattern ELAPSED = Pattern.compile("\\[(h+|m+|s+)]");
    private static final Pattern LITERALS = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[[^]]*]|general");
    private static final Pattern FIXED = Pattern.compile("[^0#.%/]*[#,]*(0+)(?:\\.(0+))?[^0#.,%/]*");

    enum Meaning {
        NUMBER,
        DATE,
        TIME,
        DURATION,
        TIMESTAMP,
        /** A timestamp that is shown with a Z behind it. */
        INSTANT
    }

    static NumberFormat builtIn(int id) {
        return of(
                switch (id) {
                    case 2, 4, 7, 8, 39, 40, 43, 44 -> "0.00";
                    case 14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58 -> "yyyy-mm-dd";
                    case 18, 19, 20, 21, 32, 33, 34, 35, 45, 47 -> "hh:mm:ss";
                    case 22 -> "yyyy-mm-dd hh:mm";
                    case 46 -> "[h]:mm:ss";
                    default -> "general";
                });
    }

    static NumberFormat of(String code) {
        String lower = StringUtils.left(code, LONGEST_CODE).toLowerCase(Locale.ROOT);
        String bare = StringUtils.substringBefore(LITERALS.matcher(lower).replaceAll(""), ';');
        boolean time = StringUtils.containsAny(bare, "hs");
        boolean date = StringUtils.containsAny(bare, "yd") || (!time && bare.contains("m"));
        if (ELAPSED.matcher(lower).find()) {
            return new NumberFormat(Meaning.DURATION, 0, 0);
        } else if (date && time) {
            return new NumberFormat(
                    Strings.CS.endsWithAny(lower, "\"z\"", "\\z") ? Meaning.INSTANT : Meaning.TIMESTAMP, 0, 0);
        } else if (date || time) {
            return new NumberFormat(date ? Meaning.DATE : Meaning.TIME, 0, 0);
        }
        Matcher fixed = FIXED.matcher(bare);
        return fixed.matches()
                ? new NumberFormat(Meaning.NUMBER, fixed.group(1).length(), StringUtils.length(fixed.group(2)))
                : GENERAL;
    }

    /**
     * The stored number without its floating-point error. The format adds zeros but never rounds, and whole numbers keep every digit.
     *
     * @throws BadValueException if the text is not a number
     */
    BigDecimal number(String stored) {
        BigDecimal number = (BigDecimal) Texts.parse(stored, Type.DECIMAL);
        if (number.scale() > 0 || StringUtils.containsAny(stored, "eE")) {
            number = number.stripTrailingZeros();
            if (number.precision() > DIGITS
                    && (number.scale() > 0 || Math.abs(number.doubleValue()) > EXACT_WHOLE_NUMBERS)) {
                number = number.round(SHOWN).stripTrailingZeros();
            }
        }
        return number.scale() < decimals ? number.setScale(decimals, RoundingMode.UNNECESSARY) : number;
    }

    String text(BigDecimal number) {
        String digits = number.abs().toPlainString();
        int missing = wholeDigits - (number.scale() > 0 ? digits.indexOf('.') : digits.length());
        return (number.signum() < 0 ? "-" : "") + "0".repeat(Math.max(0, missing)) + digits;
    }
}
