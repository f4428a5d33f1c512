package io.weft.format;

/** The limits that all formats share. A format refuses data that is past a limit before it allocates memory for it. */
public final class Limits {
    public static final int RECORD_BYTES = 16 * 1024 * 1024;
    public static final int NESTING = 100;
    public static final int COLUMNS = 16_384;

    private Limits() {}
}
