package io.weft.merge.group;

/**
 * A group's totals so far.
 *
 * @param lastOffset the offset of the last partial aggregate that they include
 */
@SuppressWarnings("ArrayRecordComponent") // Groups are handed on, never compared.
public record Group(byte[] key, long lastOffset, Object[] state) {}
