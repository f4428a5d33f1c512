package io.weft.format.table;

import java.util.regex.Pattern;

/** What the text of a cell looks like. Finding the header rests on these tests, since no column has a type yet. */
final class CellText {
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(?=[.,]?\\d)(\\d{1,3}([.,' ]\\d{3}){1,6}|\\d*+)([.,]\\d++)?([eE][-+]?\\d++)?");
    private static final Pattern FIGURES = Pattern.compile("(?i)[-+(\\p{Sc}]*\\d[-+\\d.,:/ TZ%)\\p{Sc}]*");
    private static final Pattern TRUTH_VALUE = Pattern.compile("(?i)true|false");
    private static final Pattern ADDRESS = Pattern.compile("(?i)[^@\\s]++@\\S+|https?://\\S+");
    private static final Pattern HEX_ID = Pattern.compile("\\{?\\p{XDigit}{8}[-\\p{XDigit}]{8,}+}?");
    private static final Pattern YEAR = Pattern.compile("(18|19|20)\\d\\d(\\.0|(\\.?[0-3]\\d){0,2})|2100");
    private static final Pattern DIGITS = Pattern.compile("\\d++");
    private static final Pattern LETTERS = Pattern.compile("\\p{L}++");
    private static final Pattern PROSE = Pattern.compile("(?s)(#\\s|//).*|.*:|\\S++\\s++(\\S++\\s.*|.*\\d.*)");

    private static final Pattern USUAL_NAME =
            Pattern.compile("(?i)(.*[ _.-])?(id|name|code|key|date|type|amount|description|status|number)");
    private static final Pattern OTHER_USUAL_NAME = Pattern.compile("(?i)account|address|age|category|city|company"
            + "|country|currency|customer|department|e-?mail|item|label|month|phone|price|product|qty|quantity|region"
            + "|role|size|sku|state|surname|team|time|timestamp|title|value|year|(first|last|user)name");
    private static final Pattern NO_VALUE = Pattern.compile("(?i)[-\u2013\u2014?.*_]++|#.*[!?]|#?n[./]?a\\.?|\\\\N|nan"
            + "|null|nil|none|unknown|missing|pending|tb[acd]|not (available|applicable|known)");
    private static final Pattern UNIT = Pattern.compile("(?i)[(\\[].*[)\\]]|\\S*[%\u00B0\u00B5\u00B2\u00B3\\p{Sc}]\\S*"
            + "|\\p{L}{1,4}/\\p{L}{1,3}|[kcm]?[mglsw]|[km]wh|[hk]?pa|deg ?[cf]?|h|min|sec|lbs?|pcs|ppm|usd|eur|gbp|chf"
            + "|(year|month|day|hour|minute|second|unit|degree)s|percent|[ymdhs]{2,4}([-/.: ][ymdhs]{2,4}){1,5}"
            + "|text|string|int|integer|float|double|decimal|numeric|bool|boolean");

    /** With fewer digits, text such as {@code q1} or {@code line2} is as often a name as a code. */
    private static final int DIGITS_OF_A_CODE = 3;

    private CellText() {}

    /** Whether the text is a number, a date, a truth value, an email or web address, or a generated id. */
    static boolean isValue(String text) {
        return isNumber(text)
                || matches(FIGURES, text)
                || matches(TRUTH_VALUE, text)
                || matches(ADDRESS, text)
                || matches(HEX_ID, text);
    }

    static boolean isNumber(String text) {
        return matches(NUMBER, text);
    }

    /** Whether the text is a year, which a month and a day may follow, as in {@code 202401}. */
    static boolean isYear(String text) {
        return matches(YEAR, text);
    }

    static boolean hasDigit(String text) {
        return text.chars().anyMatch(Character::isDigit);
    }

    /** Whether the text reads like a sentence, a comment or the label of a note. */
    static boolean isProse(String text) {
        return matches(PROSE, text);
    }

    /** Whether the text is, or ends in, one of the few words that nearly always name a column. */
    static boolean isUsualName(String text) {
        return matches(USUAL_NAME, text);
    }

    /** Like {@link #isUsualName}, with more words that often name a column but also occur in titles and data. */
    static boolean isLikelyName(String text) {
        return isUsualName(text) || matches(OTHER_USUAL_NAME, text);
    }

    /** Whether the text stands for a missing value, as {@code NA} does. */
    static boolean meansNoValue(String text) {
        return text.isEmpty() || matches(NO_VALUE, text);
    }

    /** Whether the text names a unit or a data type, as the row below a header sometimes does. */
    static boolean isUnit(String text) {
        return matches(UNIT, text) && !hasDigit(text);
    }

    /** Text that is the same for values of one kind: for all numbers, all ISO dates, or all codes like {@code A-17}. */
    static String pattern(String text) {
        if (isNumber(text)) {
            return "number";
        } else if (matches(TRUTH_VALUE, text)) {
            return "truth value";
        } else if (matches(ADDRESS, text)) {
            return "address";
        } else if (matches(HEX_ID, text) && !matches(FIGURES, text)) {
            return "id";
        }
        boolean isCode = text.chars().filter(Character::isDigit).count() >= DIGITS_OF_A_CODE;
        return DIGITS.matcher(isCode ? LETTERS.matcher(text).replaceAll("A") : text)
                        .replaceAll("9") + " pattern";
    }

    private static boolean matches(Pattern pattern, String text) {
        return pattern.matcher(text).matches();
    }
}
