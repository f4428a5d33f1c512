package io.weft.plan;

import io.weft.connector.xref.Ids;
import io.weft.connector.xref.ListRecord;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;
import io.weft.support.Problems;
import io.weft.topology.Endpoint;
import io.weft.topology.OutputSpec;
import io.weft.topology.Topology;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans {@code xref} outputs. */
final class ListTargets {
    private ListTargets() {}

    /** @throws ConfigException unless the fields are a pair of ids */
    static Target.Xref of(Endpoint.Xref list, RecordType type) {
        int oldId = type.indexOf(Ids.OLD);
        int newId = type.indexOf(Ids.NEW);
        if (oldId < 0 || newId < 0 || type.size() != 2) {
            throw new ConfigException(
                    list.position(),
                    "An xref list takes the fields old_id and new_id and no others, but this output has "
                            + String.join(", ", type.names()) + ".");
        }
        for (Field field : type.fields()) {
            if (!Ids.canBe(field.type())) {
                throw new ConfigException(
                        list.position(),
                        "An id is text or a number, but " + field.name() + " is " + field.type()
                                + ". CAST it AS VARCHAR.");
            }
        }
        return new Target.Xref(
                list.name(), list.overwrites(), row -> ListRecord.Entry.of(id(row, type, oldId), id(row, type, newId)));
    }

    private static @Nullable String id(Object[] row, RecordType type, int field) {
        return row[field] == null
                ? null
                : Ids.spell(row[field], type.field(field).trait() == Field.Trait.PADDED);
    }

    /** An overwrite stands for the whole list, so it cannot share it with another output. */
    static void reportClashes(Topology topology, Problems problems) {
        Map<String, Endpoint.Xref> first = new HashMap<>();
        for (OutputSpec output : topology.outputs()) {
            if (output.target() instanceof Endpoint.Xref list) {
                Endpoint.Xref other = first.putIfAbsent(list.name(), list);
                if (other != null && (other.overwrites() || list.overwrites())) {
                    problems.add(
                            list.position(),
                            "Two outputs write the " + list + ", so neither can have 'mode: overwrite'.");
                }
            }
        }
    }
}
