package io.weft.merge.group;

/**
 * A group's totals so far.
 *
 * @param lastOffset that of its latest part
 */
@SuppressWarnings("ArrayRecordComponent") // Groups are handed on, never compared.
public record Group(byte[] key, long lastOffset, Object[] state) {}
