package io.weft.format.csv;

import java.util.regex.Pattern;

/**
 * Prevents CSV injection, by putting an apostrophe in front of text that a spreadsheet would run as a formula. Text that
 * already looks escaped gets one more, so that removing one always restores the original.
 */
final class FormulaGuard {
    static final char GUARD = '\'';
    private static final String STARTERS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";
    /** Text that starts like a formula but is none: a signed number, or a lone sign, which often stands for "none". */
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
