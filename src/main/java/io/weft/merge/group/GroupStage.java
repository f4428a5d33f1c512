package io.weft.merge.group;

/** Takes all the parts of an ended input, in any order. */
public interface GroupStage {
    /** @param offset the part's place in its topic */
    void add(byte[] key, long offset, PartialAggregate part);
}
