package io.weft.merge.count;

/** What became of an input record. Each record has exactly one. */
public enum Verdict {
    EMITTED,
    FILTERED,
    DROPPED,
    REJECTED
}
