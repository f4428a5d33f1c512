package io.weft.format.table;

import com.google.common.base.CharMatcher;

/** Trims white space, including the no-break and zero-width spaces that spreadsheets and web pages leave in text. */
final class Spaces {
    private static final CharMatcher ANY =
            CharMatcher.whitespace().or(CharMatcher.anyOf("\uFEFF\u200B")).precomputed();

    private Spaces() {}

    static String strip(String text) {
        return ANY.trimFrom(text);
    }

    /** Each run of spaces and line breaks becomes one space. */
    static String collapse(String text) {
        return ANY.trimAndCollapseFrom(text, ' ');
    }
}
