package io.weft.observe;

import java.util.Locale;

/** A process in one word. */
enum State {
    STARTING,
    LOADING,
    RUNNING,
    OUTAGE,
    STUCK,
    STOPPING;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
