package io.weft.support;

import java.util.regex.Pattern;

/** Recognises text that an error must not quote, because a secret may be in it or right after it. */
public final class SecretWords {
    private static final Pattern WORDS = Pattern.compile(
            "(?i)pas+w|\\bpass\\b|pwd|secret|token|jaas|keystore\\.key|user\\.info|//[^/]*:(?!\\d+(/|$))");

    private SecretWords() {}

    /** Whether the text names a secret, as {@code password} does, or has a URL with a password before its host. */
    public static boolean occurIn(String text) {
        return WORDS.matcher(text).find();
    }
}
