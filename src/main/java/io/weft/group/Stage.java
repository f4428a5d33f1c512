package io.weft.group;

/** Takes all the parts of an ended input, in any order. */
public interface Stage {
    /** @param offset the part's place in its topic */
    void add(byte[] key, long offset, Part part);
}
