package io.weft.connector.file;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a changed file has been left alone for long enough to be loaded. Nothing tells a reader that a writer has
 * finished, and a CSV file that stops after any row is valid. So the less a change looks like a rename of a complete file,
 * the longer it has to stay as it is.
 */
final class VersionTracker {
    private static final Duration QUIET_AFTER_RENAME = Duration.ofSeconds(1);
    private static final Duration QUIET_AFTER_WRITE = Duration.ofSeconds(3);

    /** A file that is half written is nearly always smaller than the one that it replaces. */
    private static final Duration QUIET_AFTER_SHRINKING = Duration.ofSeconds(10);

    enum Verdict {
        /** The files are those in use. */
        UNCHANGED,
        /** They have changed only just now. */
        SETTLING,
        /** They have been changing for a while, or look as if a writer has stalled. */
        UNFINISHED,
        READY
    }

    private FileVersion inUse;

    /** Null if the files could not be read at the last look. */
    private @Nullable FileVersion lastSeen;

    private boolean sawWriting;
    private long lastChange;
    private long firstChange;

    VersionTracker(FileVersion inUse) {
        this.inUse = inUse;
        this.lastSeen = inUse;
    }

    FileVersion inUse() {
        return inUse;
    }

    /** @param now by {@link System#nanoTime} */
    Verdict observe(FileVersion seen, long now) {
        if (seen.equals(inUse)) {
            adopt(seen);
            return Verdict.UNCHANGED;
        }
        if (!seen.equals(lastSeen)) {
            firstChange = lastSeen == null || lastSeen.equals(inUse) ? now : firstChange;
            // A rename over the only file undoes whatever was written to it. With several files, it may be over
            // another.
            boolean otherIsWritten = sawWriting && seen.files().size() > 1;
            sawWriting = lastSeen == null || otherIsWritten || !seen.onlyReplaces(lastSeen);
            lastChange = now;
            lastSeen = seen;
        }
        if (now - lastChange >= quietTime(seen).toNanos()) {
            return Verdict.READY;
        }
        return now - firstChange > QUIET_AFTER_WRITE.toNanos() ? Verdict.UNFINISHED : Verdict.SETTLING;
    }

    private Duration quietTime(FileVersion seen) {
        if (!sawWriting) {
            return QUIET_AFTER_RENAME;
        }
        return seen.bytes() < inUse.bytes() ? QUIET_AFTER_SHRINKING : QUIET_AFTER_WRITE;
    }

    /** A file is absent, so the one that comes next may be one that is being written. */
    void observeAbsence() {
        lastSeen = null;
    }

    void adopt(FileVersion loaded) {
        inUse = loaded;
        lastSeen = loaded;
        sawWriting = false;
    }
}
