package io.weft.plan;

import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The fields that {@code _record} can have. */
public enum RecordField {
    KEY,
    TOPIC,
    PARTITION,
    OFFSET,
    TIMESTAMP,
    NUMBER,
    FIRST,
    LAST,
    OP,
    BEFORE,
    FILE,
    HEADERS;

    static final String PIPE = "_record";

    /** Whether its value depends on the rows that come before or after. */
    public boolean isPositional() {
        return this == NUMBER || this == FIRST || this == LAST;
    }

    /**
     * The fields of a Kafka record are always there, and are null for a file. So {@code --file} can stand in for a
     * topic.
     */
    static List<RecordField> of(Source source) {
        List<RecordField> fields = new ArrayList<>(List.of(KEY, TOPIC, PARTITION, OFFSET, TIMESTAMP));
        if (!source.isTopic()) {
            fields.addAll(List.of(NUMBER, FIRST, LAST, FILE));
        } else if (source.hasChangeEvents()) {
            fields.addAll(List.of(OP, BEFORE));
        }
        fields.add(HEADERS);
        return List.copyOf(fields);
    }

    static RecordType type(Source source) {
        return type(of(source), source);
    }

    static RecordType type(List<RecordField> fields, Source source) {
        return new RecordType(fields.stream().map(field -> field.field(source)).toList());
    }

    private Field field(Source source) {
        Type type = switch (this) {
            case KEY ->
                source.messages().map(messages -> messages.keys().type()).orElse(Type.VARCHAR);
            case TOPIC, OP, FILE -> Type.VARCHAR;
            case PARTITION -> Type.INT;
            case OFFSET, NUMBER -> Type.BIGINT;
            case TIMESTAMP -> Type.TIMESTAMPTZ;
            case FIRST, LAST -> Type.BOOLEAN;
            case HEADERS -> new Type.MapOf(Type.VARCHAR);
            case BEFORE -> source.type();
        };
        return new Field(name().toLowerCase(Locale.ROOT), type);
    }
}
