package io.weft.format.avro;

import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Decides by name whether a writer's record is of the same type as the reader's. */
public final class RecordNames {
    /** Names that Kafka Connect, ksqlDB, Flink, Spark and Weft give to any record for which nobody chose one. */
    private static final Set<String> GENERATED = Set.of(
            "io.confluent.connect.avro.ConnectDefault",
            "io.confluent.ksql.avro_schemas.KsqlDataSourceSchema",
            "org.apache.flink.avro.generated.record",
            "record",
            "topLevelRecord",
            "Record");

    /** Debezium's name for every row and event. The last part of the namespace is the table. */
    private static final Set<String> DEBEZIUM = Set.of("Value", "Envelope");

    private RecordNames() {}

    /**
     * Whether the two have the same name, or one has the other's name as an alias. As in Avro's own resolution, the
     * namespace does not count, except for the table in the namespace of one of Debezium's records.
     */
    public static boolean match(Schema writer, Schema reader) {
        return hasAlias(reader, writer)
                || hasAlias(writer, reader)
                || (writer.getName().equals(reader.getName())
                        && (!isOfTable(writer)
                                || !isOfTable(reader)
                                || table(writer).equals(table(reader))));
    }

    /** Whether the writer's name was not chosen by anyone, and so cannot be compared with the reader's. */
    public static boolean isUninformative(Schema writer, Schema reader) {
        return GENERATED.contains(writer.getFullName()) || (isOfTable(writer) && !isOfTable(reader));
    }

    /** Whether the record has the name, which is a full name if it has a dot. */
    public static boolean isNamed(Schema record, String name) {
        return record.getType() == Schema.Type.RECORD
                && Stream.concat(Stream.of(record.getFullName()), record.getAliases().stream())
                        .anyMatch(own -> own.equals(name) || lastPart(own).equals(name));
    }

    /** An alias with no dot takes the namespace of its record, so it is compared without that. */
    private static boolean hasAlias(Schema record, Schema other) {
        String sameNamespace = (record.getNamespace() == null ? "" : record.getNamespace() + ".") + other.getName();
        return record.getAliases().contains(other.getFullName())
                || record.getAliases().contains(sameNamespace);
    }

    private static boolean isOfTable(Schema record) {
        return DEBEZIUM.contains(record.getName()) && record.getNamespace() != null;
    }

    private static String table(Schema record) {
        return lastPart(record.getNamespace());
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    /** Whether a branch of the writer's union is one of several records, and is not the reader's. */
    static boolean isOtherBranch(Schema branch, Schema union, Schema reader) {
        return branch.getType() == Schema.Type.RECORD
                && reader.getType() == Schema.Type.RECORD
                && !match(branch, reader)
                && union.getTypes().stream()
                                .filter(each -> each.getType() == Schema.Type.RECORD)
                                .count()
                        > 1;
    }
}
