package io.weft.format.table;

import static java.util.Objects.requireNonNullElse;

import io.weft.record.BadValueException;
import io.weft.record.Kind;
import io.weft.record.Texts;
import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Numbers as people write them: with either decimal separator, with grouped thousands, and with any kind of minus. */
final class NumberSpelling {
    private static final int LONGEST = 3 * Type.Decimal.MOST_DIGITS;
    private static final Pattern WITH_POINT = spelling('.', ',');
    private static final Pattern WITH_COMMA = spelling(',', '.');
    private static final Pattern NEGATIVE = Pattern.compile("[-\u2212](.+)|\\((.+)\\)|(.+)-");

    private final @Nullable Character separator;
    private final boolean pointMayGroup;

    private NumberSpelling(@Nullable Character separator, boolean pointMayGroup) {
        this.separator = separator;
        this.pointMayGroup = pointMayGroup;
    }

    /**
     * {@code 1.234} is the standard spelling, and is only doubted in a file that shows signs of decimal commas.
     *
     * @param samples cells from the file's columns of numbers
     */
    static NumberSpelling of(@Nullable Character separator, List<String> samples, boolean semicolons) {
        boolean commas = samples.stream().anyMatch(text -> standard(text, ',') != null && standard(text, '.') == null);
        boolean points = samples.stream().anyMatch(text -> standard(text, '.') != null && standard(text, ',') == null);
        return new NumberSpelling(separator, commas || (semicolons && !points));
    }

    /** Whether {@code 1.234} is read as a decimal without question. */
    boolean pointIsDecimal(Type type) {
        return separator == null ? !pointMayGroup && !isWhole(type) : separator == '.';
    }

    Object parse(String text, Type type) {
        boolean pointIsDecimal = pointIsDecimal(type);
        if (isPlain(text, pointIsDecimal)) {
            boolean isUsualDecimal = type.kind() == Kind.DECIMAL
                    && text.length() < Type.Decimal.MOST_DIGITS
                    && Character.isDigit(text.charAt(text.length() - 1));
            return isUsualDecimal ? Values.convert(new BigDecimal(text), type) : Texts.parse(text, type);
        }
        String standard = separator == null ? decide(text, pointIsDecimal) : standard(text, separator);
        if (standard != null) {
            return Texts.parse(standard, type);
        }
        if (separator != null && standard(text, separator == '.' ? ',' : '.') != null) {
            throw new BadValueException(
                    BadValueException.quote(text) + " is not a number when 'decimalSeparator' is '" + separator + "'");
        }
        return Texts.parse(text, type);
    }

    private static @Nullable String decide(String text, boolean pointIsDecimal) {
        String withPoint = standard(text, '.');
        String withComma = standard(text, ',');
        if (withPoint == null || withComma == null || withPoint.equals(withComma)) {
            return withPoint == null ? withComma : withPoint;
        }
        if (pointIsDecimal && text.indexOf(',') < 0) {
            return withPoint;
        }
        throw new BadValueException(
                BadValueException.quote(text) + " is ambiguous: it is " + withPoint + " if decimals have a point, and "
                        + withComma + " if they have a comma. Set 'decimalSeparator' to '.' or ','.");
    }

    /** The number as {@link Texts} spells it, or null if the text is not a number with this decimal separator. */
    private static @Nullable String standard(String text, char separator) {
        if (text.length() > LONGEST) {
            return null;
        }
        Matcher negative = NEGATIVE.matcher(text);
        boolean isNegative = negative.matches();
        String digits = isNegative ? negative.replaceFirst("$1$2$3") : Strings.CS.removeStart(text, "+");
        Matcher parts = (separator == '.' ? WITH_POINT : WITH_COMMA).matcher(digits);
        if (!parts.matches()) {
            return null;
        }
        String fraction = parts.group("fraction");
        return (isNegative ? "-" : "")
                + StringUtils.getDigits(parts.group("whole"))
                + (fraction == null ? "" : "." + fraction)
                + requireNonNullElse(parts.group("exponent"), "");
    }

    /** Digits are grouped in threes, or, as in India, in twos before the last three. */
    private static Pattern spelling(char decimal, char grouping) {
        String mark = "(?<mark>[" + grouping + " '\u2019\u00A0\u202F\u2009])";
        String grouped = "[1-9]\\d{0,2}" + mark + "(?:(?:\\d{3}\\k<mark>){0,20}|(?:\\d{2}\\k<mark>){1,20})\\d{3}";
        return Pattern.compile("(?=[" + decimal + "]?\\d)(?<whole>" + grouped + "|\\d*)(?:[" + decimal
                + "](?<fraction>\\d*))?(?<exponent>[eE][-+]?\\d+)?");
    }

    private static boolean isPlain(String text, boolean pointIsDecimal) {
        for (int i = text.charAt(0) == '-' ? 1 : 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if ((next < '0' || next > '9') && !(next == '.' && pointIsDecimal && text.indexOf('.') == i)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isWhole(Type type) {
        return type.kind() == Kind.INT
                || type.kind() == Kind.BIGINT
                || (type instanceof Type.Decimal decimal && decimal.isFixed() && decimal.scale() == 0);
    }
}
