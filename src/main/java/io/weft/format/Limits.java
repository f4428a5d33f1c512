package io.weft.format;

/** The most that any format takes. Past a limit, a format refuses before it has used the memory. */
public final class Limits {
    public static final int RECORD_BYTES = 16 * 1024 * 1024;
    public static final int NESTING = 100;
    public static final int COLUMNS = 16_384;

    private Limits() {}
}
