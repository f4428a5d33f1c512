package io.weft.record;

import java.util.Locale;
import java.util.regex.Pattern;

/** Text that is declared {@code UUID}. It keeps its spelling, but capital and small letters compare as equal. */
public final class Uuids {
    private static final Pattern UUID = Pattern.compile("\\{?(\\p{XDigit}{4}-?){8}}?");

    private Uuids() {}

    /** Whether the text has 32 hexadecimal digits, with or without hyphens and braces. */
    public static boolean isUuid(String text) {
        return UUID.matcher(text).matches();
    }

    /** The text in small letters if it is a UUID, and else unchanged. */
    public static String canonical(String text) {
        String small = text.toLowerCase(Locale.ROOT);
        return small.equals(text) || isUuid(text) ? small : text;
    }
}
