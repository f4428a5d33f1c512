package io.weft.connector.jdbc;

import com.google.common.collect.Lists;
import io.weft.connector.file.FileDrains;
import io.weft.connector.jdbc.Outbox.Note;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.TopicInfo;
import io.weft.merge.FieldsKey;
import io.weft.plan.OutputPlan;
import io.weft.plan.Target;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;
import io.weft.support.RunFailedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one output's rows from its topic to its table. The caller holds the connection, and says when to commit. */
final class TableDrain implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableDrain.class);
    private static final int BATCH_ROWS = 10_000;
    private static final int BATCH_BYTES = 4 << 20;

    private final DrainContext context;
    private final OutputPlan output;
    private final DatabaseTarget target;
    private final Offsets offsets;

    private final RangeReader reader;
    private final Refusals refusals;
    private final Bookmark bookmark;
    private final Outbox refusalBox;
    private final @Nullable GeneratedIds ids;
    private boolean indexChecked;

    /** The bookmark is no longer where this writer left it: another instance has written the rows. */
    static final class OvertakenException extends RuntimeException {
        OvertakenException() {
            super(null, null, false, false);
        }
    }

    /** Hears of each batch once it is written. */
    interface Listener {
        void written(int rows, long reached) throws SQLException;
    }

    TableDrain(DrainContext context, OutputPlan output, TopicInfo topic, RefusedRecords seen) {
        this.context = context;
        this.output = output;
        this.target = ((Target.Table) output.target()).rows();
        this.offsets = new Offsets(context.cluster(), topic);

        this.reader = new RangeReader(context.cluster(), topic.name());
        this.refusals = new Refusals(context, output, topic, seen);
        this.bookmark = new Bookmark(target, topic.id().toString());
        this.refusalBox = new Outbox(target, topic.id().toString());
        this.ids = GeneratedIds.of(target, context.cluster());
    }

    String name() {
        return output.name();
    }

    DatabaseTarget target() {
        return target;
    }

    Offsets offsets() {
        return offsets;
    }

    /** Creates Weft's own tables if this run needs them, and sends what an earlier run left in the outbox. It commits. */
    void prepare(Connection connection) throws SQLException {
        if (context.fromTopic()) {
            bookmark.ensure(connection, offsets.topic().name(), start());
            refusalBox.ensure(connection);
        }
        if (ids != null) {
            ids.prepare(connection);
        }
        relay(connection);
    }

    TableWriter writer(Connection connection, Table table) throws SQLException {
        TableWriter writer = target.writer(table);
        List<String> unindexed = indexChecked ? List.of() : writer.unindexedColumns(connection);
        if (!unindexed.isEmpty()) {
            LOG.warn(
                    "The table {} has no index on {}, so each update searches all of it. Create one.",
                    target.name(),
                    unindexed);
        }
        indexChecked = true;
        return writer;
    }

    /** The offset of the first row that is not in the table. */
    long position(Connection connection) throws SQLException {
        // The start comes first: rows are trimmed only once the bookmark has passed them.
        long start = start();
        long position = context.fromTopic() ? bookmark.read(connection) : start;
        if (position < start) {
            throw new RunFailedException("The " + target.database().settings()
                    + " lacks rows that were once committed to it, as after a restore"
                    + " from a backup. Run with --from-beginning to write all rows again.");
        }
        return position;
    }

    private long start() {
        return offsets.starts().getOrDefault(0, 0L);
    }

    /** Writes the rows between the offsets, batch by batch. */
    void write(Connection connection, TableWriter writer, long from, long to, Listener listener) throws SQLException {
        if (ids != null) {
            ids.transactionEnded();
        }
        for (long position = from; position < to; ) {
            List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>();
            long reached = read(position, to, batch);
            if (context.fromTopic() && !bookmark.move(connection, position, reached)) {
                throw new OvertakenException();
            }
            if (!batch.isEmpty()) {
                write(connection, writer, batch);
            }
            listener.written(batch.size(), reached);
            position = reached;
        }
    }

    private long read(long from, long to, List<ConsumerRecord<byte[], byte[]>> batch) {
        long[] bytes = {0};
        try {
            return reader.readWhile(Map.of(0, from), Map.of(0, to), record -> {
                        boolean room = batch.isEmpty()
                                || (batch.size() < BATCH_ROWS
                                        && bytes[0] < BATCH_BYTES
                                        && sameFields(batch.get(0).key(), record.key()));
                        bytes[0] += record.serializedValueSize();
                        return room && batch.add(record);
                    })
                    .getOrDefault(0, to);
        } catch (OffsetOutOfRangeException trimmed) {
            throw new OvertakenException();
        }
    }

    private static boolean sameFields(byte @Nullable [] one, byte @Nullable [] other) {
        return Arrays.equals(one, other) || FieldsKey.type(one).equals(FieldsKey.type(other));
    }

    /** For rows that another version of the topology has mapped. */
    private TableWriter writerFor(RecordType type, Connection connection) throws SQLException {
        try {
            DatabaseTarget other = new DatabaseTarget(target.database().settings(), target.rule(), type);
            return other.writer(other.find(connection).orElseThrow());
        } catch (ConfigException misfit) {
            throw new RunFailedException("Rows that an earlier topology left for the output '" + output.name()
                    + "' no longer fit. " + misfit.problems().get(0).message()
                    + " Undo that change until they are written, or run with --from-beginning.");
        }
    }

    private void write(Connection connection, TableWriter usual, List<ConsumerRecord<byte[], byte[]>> batch)
            throws SQLException {
        RecordType type = FieldsKey.type(batch.get(0).key()).orElse(output.type());
        TableWriter writer =
                Arrays.equals(FieldsKey.of(type), FieldsKey.of(output.type())) ? usual : writerFor(type, connection);
        TableRows rows = new TableRows(type);
        List<TableRows.Entry> entries =
                batch.stream().map(record -> decode(rows, record.value())).toList();
        TableWriter.begin(connection, target.database().dialect());
        List<TableWriter.Written> outcomes = writer.write(
                connection,
                Lists.transform(
                        entries,
                        entry -> new RowChange(
                                entry.change().row(), entry.change().delete(), entry.oldId())),
                ids == null ? null : ids.lock(connection));
        String topicId = offsets.topic().id().toString();
        List<Note> refused = new ArrayList<>();
        List<Note> generated = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            TableWriter.Written outcome = outcomes.get(i);
            TableRows.Entry entry = entries.get(i);
            if (outcome.refusal() != null) {
                refused.add(new Note(topicId, batch.get(i).offset(), refusals.subject(entry), outcome.refusal()));
            } else if (entry.oldId() != null && outcome.newId() != null) {
                generated.add(new Note(topicId, batch.get(i).offset(), entry.oldId(), outcome.newId()));
            }
        }
        if (context.fromTopic()) {
            refusalBox.add(connection, refused);
        } else {
            refusals.send(refused);
        }
        if (ids != null) {
            ids.add(connection, generated);
        }
    }

    private TableRows.Entry decode(TableRows rows, byte[] message) {
        TableRows.Entry entry = rows.decode(message);
        if (entry == null) {
            throw FileDrains.otherFields(output);
        }
        return entry;
    }

    /** For after a commit. */
    void relay(Connection connection) throws SQLException {
        if (context.fromTopic()) {
            refusalBox.empty(connection, refusals::sendOnce);
        }
        if (ids != null) {
            ids.relay(connection);
        }
    }

    @Override
    public void close() {
        reader.close();
        if (ids != null) {
            ids.close();
        }
    }
}
