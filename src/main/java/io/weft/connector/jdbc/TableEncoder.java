package io.weft.connector.jdbc;

import io.weft.expression.Expression;
import io.weft.merge.Destination;
import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import io.weft.merge.RecordState;
import io.weft.merge.RowEncoder;
import io.weft.plan.OutputPlan;
import io.weft.record.Field;
import io.weft.record.Frame;
import io.weft.reference.list.Ids;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes the rows of a table output. It deletes by the upsert key, and carries the old id of {@code generatedIds} along. */
final class TableEncoder implements RowEncoder {
    private final OutputPlan output;
    private final JdbcTarget target;
    private final int index;
    private final TableRows rows;

    /**
     * The Kafka key that names the rows' fields. Null in a local run, whose rows never meet another version of the
     * topology.
     */
    private final byte @Nullable [] fieldsKey;

    TableEncoder(OutputPlan output, JdbcTarget target, int index, Destination destination) {
        this.output = output;
        this.target = target;
        this.index = index;
        this.rows = new TableRows(output.type());
        this.fieldsKey = destination.isTopic() ? FieldsKey.of(output.type()) : null;
    }

    @Override
    public Message encode(Object[] row, Frame frame, RecordState state) {
        if (output.grouping() != null) {
            return new Message(index, fieldsKey, rows.encode(row));
        }
        Expression key = target.key();
        String oldId = key == null || state.delete
                ? null
                : Ids.spell(Ids.checked(Ids.OLD, key.evaluate(frame)), key.trait() == Field.Trait.PADDED);
        return new Message(index, fieldsKey, rows.encode(row, false, state.record, oldId));
    }

    @Override
    public Stream<Expression> rowKey() {
        return target.rows().keys().stream().map(output.fields()::get);
    }

    /** A delete seldom tells more than the key, so no other field is evaluated. */
    @Override
    public @Nullable Message encodeDelete(Frame frame, InputRecord record) {
        Object[] row = new Object[output.type().size()];
        target.rows()
                .keys()
                .forEach(field -> row[field] = output.fields().get(field).evaluate(frame));
        return Stream.of(row).allMatch(Objects::isNull)
                ? null
                : new Message(index, fieldsKey, rows.encode(row, true, record, null));
    }
}
