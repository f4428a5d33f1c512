package io.weft.connector.xref;

/** What a running topology knows of one id. */
public sealed interface ListAnswer {
    record Found(String newId) implements ListAnswer {}

    /** Why there is no new id to give. */
    enum None implements ListAnswer {
        /** The list has every write that was committed before the question, and not this id. */
        ABSENT,
        NO_SUCH_LIST,
        /** The list's store is not current, or the cluster does not answer, so ask again. */
        LOADING
    }
}
