package io.weft.merge.reject;

/** What a reject says of where its record came from. */
public sealed interface RejectSource {
    record TopicRecord(String topic, int partition, long offset) implements RejectSource {}

    record FileRow(String path) implements RejectSource {}

    record DatabaseRow(String database) implements RejectSource {}

    /** The row of a grouped output, which no single record made. */
    record GroupRow() implements RejectSource {}
}
