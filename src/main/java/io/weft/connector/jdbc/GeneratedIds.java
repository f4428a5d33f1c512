package io.weft.connector.jdbc;

import io.weft.connector.kafka.Cluster;
import io.weft.connector.xref.ListAppender;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the ids that a database gave its rows from the outbox to an xref list. A pair that is sent twice does no harm. */
record GeneratedIds(Cluster cluster, String list, Outbox outbox) implements Outbox.Courier {
    /** The outbox goes by list and table, so that a later run of any kind sends what a killed one left. */
    static @Nullable GeneratedIds of(DatabaseTarget target, DrainContext context) {
        WriteRule.GeneratedIds ids = target.rule().generatedIds();
        return ids == null
                ? null
                : new GeneratedIds(context.cluster(), ids.list(), new Outbox(target, ids.list() + " " + target.name()));
    }

    @Override
    public boolean deliver(List<Outbox.Note> notes) {
        try (ListAppender appender = new ListAppender(cluster, list)) {
            notes.forEach(note -> appender.put(note.subject(), note.detail()));
            appender.flush();
        }
        return true;
    }
}
