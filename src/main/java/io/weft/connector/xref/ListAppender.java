package io.weft.connector.xref;

import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Publisher;
import org.jspecify.annotations.Nullable;

/** Adds pairs to a list, outside any transaction. Adding a pair twice does no harm. */
public final class ListAppender implements AutoCloseable {
    private final Publisher publisher;

    /** Creates the list if it is absent. */
    public ListAppender(Cluster cluster, String list) {
        this.publisher =
                new Publisher(cluster, new XrefList(cluster, list).ensure().name());
    }

    /**
     * Each id is text or a number. {@link Ids#checked} tells beforehand whether one would be taken.
     *
     * @throws BadValueException if either is null or too long
     */
    public void put(@Nullable Object oldId, @Nullable Object newId) {
        add(ListRecord.Entry.of(oldId, newId));
    }

    public void add(ListRecord.Entry entry) {
        publisher.send(entry.key(), entry.value());
    }

    /** Returns once the brokers have every pair. What is not flushed may be lost on closing. */
    public void flush() {
        publisher.flush();
    }

    @Override
    public void close() {
        publisher.close();
    }
}
