package io.weft.merge.group;

/** Works out the groups of a bounded run from all its partial aggregates, which may come in any order. */
public interface GroupStage {
    /** @param offset the partial aggregate's offset in its topic */
    void add(byte[] key, long offset, PartialAggregate part);
}
