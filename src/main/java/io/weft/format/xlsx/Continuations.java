package io.weft.format.xlsx;

import org.apache.commons.lang3.StringUtils;

/** The names that tie a full sheet to those on which its rows go on. */
final class Continuations {
    private Continuations() {}

    /** @param number from 2 */
    static String name(String first, int number) {
        String suffix = " (continued " + number + ")";
        int room = XlsxTarget.LONGEST_SHEET_NAME - suffix.length();
        boolean splitsCharacter = first.length() > room && Character.isLowSurrogate(first.charAt(room));
        return StringUtils.left(first, splitsCharacter ? room - 1 : room) + suffix;
    }
}
