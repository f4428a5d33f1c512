package io.weft.format.csv;

import java.util.regex.Pattern;

/**
 * An apostrophe in front of text that a spreadsheet would run. Text that already looks guarded gets one more, so taking
 * one off gives every text back.
 */
final class FormulaGuard {
    static final char GUARD = '\'';
    private static final String STARTERS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";
    /** A signed number, or a sign alone as it stands for "none". */
    private static final Pattern HARMLESS = Pattern.compile("[-+][\\d.,]*+((?<=\\d)[eE][-+]?\\d++)?");

    private FormulaGuard() {}

    static String add(String text) {
        return isFormulaBehindGuards(text) ? GUARD + text : text;
    }

    static String remove(String text) {
        return !text.isEmpty() && text.charAt(0) == GUARD && isFormulaBehindGuards(text) ? text.substring(1) : text;
    }

    private static boolean isFormulaBehindGuards(String text) {
        int first = 0;
        while (first < text.length() && text.charAt(first) == GUARD) {
            first++;
        }
        // Some spreadsheets trim a cell before they look at it.
        while (first < text.length() && text.charAt(first) <= ' ') {
            if (text.charAt(first) == '\t' || text.charAt(first) == '\r') {
                return true;
            }
            first++;
        }
        return first < text.length()
                && STARTERS.indexOf(text.charAt(first)) >= 0
                && !HARMLESS.matcher(text).region(first, text.length()).matches();
    }
}
