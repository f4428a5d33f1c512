package io.weft.store;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A record of a reference's topic that could not be read, and that no later record has replaced. */
public record UnreadableRow(int partition, long offset, String reason) {
    static UnreadableRow of(RowVersion version, StoreLayout layout) {
        String reason = version.kind() == RowVersion.Kind.PARTIAL
                ? "the change event leaves out the value of '"
                        + layout.codec()
                                .type()
                                .field(PartialRows.omitted(version).nextSetBit(0))
                                .name()
                        + "', and the topic has no earlier event that gives it. Have the source send the whole row (in PostgreSQL: REPLICA IDENTITY FULL)"
                : new String(version.body(), UTF_8);
        return new UnreadableRow(version.stamp().partition(), version.stamp().offset(), reason);
    }

    /** @param source as {@link StoreLayout.Source#name} */
    public String describe(String source) {
        return source + (partition < 0 ? "" : ", partition " + partition + ", offset " + offset) + ": " + reason;
    }
}
