package io.weft.record;

import java.util.List;
import java.util.stream.Collectors;

/** The fields of a pipe, of an output or of a nested record. */
public record RecordType(List<Field> fields) implements Type {
    public RecordType {
        fields = List.copyOf(fields);
    }

    public static RecordType of(Field... fields) {
        return new RecordType(List.of(fields));
    }

    public int size() {
        return fields.size();
    }

    public Field field(int index) {
        return fields.get(index);
    }

    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    /** The index of the field, by the rule of {@link Names#indexOf}, or -1. */
    public int indexOf(String name) {
        return Names.indexOf(name, names());
    }

    @Override
    public Kind kind() {
        return Kind.ROW;
    }

    @Override
    public String toString() {
        return fields.stream().map(Field::toString).collect(Collectors.joining(", ", "ROW(", ")"));
    }
}
