package io.weft.http;

/** What the probes ask. */
public interface Health {
    /** False only if a restart would help. */
    boolean isLive();

    /** True once the references are loaded and records are being merged. */
    boolean isReady();
}
