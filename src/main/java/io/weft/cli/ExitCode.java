package io.weft.cli;

/** What the process exits with. */
public final class ExitCode {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int MISTAKE = 2;
    public static final int REJECTS = 3;

    private ExitCode() {}
}
