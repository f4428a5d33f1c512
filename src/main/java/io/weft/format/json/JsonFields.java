package io.weft.format.json;

import io.weft.format.Declaration;
import io.weft.format.Projection;
import io.weft.format.avro.AvroSchemas;
import io.weft.format.avro.AvroTypes;
import io.weft.record.BadValueException;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The fields of a JSON pipe, with the schema that declares them if there is one. */
public record JsonFields(RecordType type, @Nullable Schema schema) {
    public static Optional<JsonFields> declaredBy(Declaration declaration) {
        if (declaration.schema() == null) {
            return declaration.types().isEmpty()
                    ? Optional.empty()
                    : Optional.of(new JsonFields(declaration.declared(), null));
        }
        Schema schema = AvroSchemas.readRecord(declaration.schema(), declaration.position());
        JsonFields fields = new JsonFields(declaration.applyTo((RecordType) AvroTypes.of(schema)), schema);
        try {
            fields.reader(Projection.all(fields.type()), Hints.NONE);
        } catch (BadValueException unfit) {
            throw new ConfigException(
                    declaration.position(), "A default in the schema does not fit its field: " + unfit.getMessage());
        }
        return Optional.of(fields);
    }

    /** @param fallback the hints for whatever the schema does not describe */
    public Hints hints(Hints fallback) {
        return schema == null ? fallback : new SchemaHints(schema, fallback);
    }

    ObjectReader reader(Projection projection, Hints fallback) {
        return new ObjectReader(type, projection, hints(fallback));
    }
}
