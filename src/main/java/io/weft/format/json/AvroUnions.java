package io.weft.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.weft.format.avro.AvroInput;
import io.weft.format.avro.AvroTypes;
import io.weft.format.avro.Resolution;
import io.weft.format.avro.Scalar;
import io.weft.format.avro.ValueReader;
import io.weft.record.BadValueException;
import io.weft.record.ByteSink;
import io.weft.record.Kind;
import io.weft.record.RecordType;
import io.weft.record.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Unions in Avro's JSON encoding, which {@code kafka-avro-console-consumer} and Avro's own tools write. A value that is
 * not null is an object with one member, named after the branch: {@code {"string": "Ann"}}. The plain value is read too.
 */
public final class AvroUnions {
    /**
     * For fields that no schema describes. Only the branches that Avro names alike in every schema can be recognised.
     */
    public static final Hints UNDECLARED = new Hints() {
        @Override
        public Hints knowing(@Nullable Scalar scalar) {
            return Hints.NONE;
        }

        @Override
        public ValueReading reading(ValueReading plain) {

            List<String> names = switch (plain.type().kind()) {
                case ROW, MAP -> List.of();
                case ARRAY -> List.of("array");
                default -> List.of("string", "int", "long", "float", "double", "boolean");
            };
            return names.isEmpty() ? plain : tagged(plain, Maps.toMap(names, name -> plain));
        }
    };

    private AvroUnions() {}

    /** Adds the reading of a union's tagged values to the reading of its plain ones. */
    static ValueReading of(Schema union, ValueReading plain, Hints fallback) {
        List<Schema> schemas = AvroTypes.branches(union);
        Map<String, Json.Reading<Object>> branches = new HashMap<>();
        for (int index = 0; index < schemas.size(); index++) {
            Schema schema = schemas.get(index);
            Json.Reading<Object> branch = schemas.size() > 1 && plain.type() instanceof RecordType record
                    ? intoField(record, AvroTypes.branchNames(union).get(index), schema, fallback)
                    : branch(schema, schemas.size() > 1 ? collapsed(schema, plain.type(), fallback) : plain);
            branches.putIfAbsent(schema.getName(), branch);
            branches.put(schema.getFullName(), branch);
        }
        return tagged(plain, branches);
    }

    private static ValueReading collapsed(Schema branch, Type type, Hints fallback) {
        return JsonReaders.of(type, new SchemaHints(branch, fallback));
    }

    /** A union of several types is a record with one field for each branch. */
    private static Json.Reading<Object> intoField(RecordType record, String name, Schema schema, Hints fallback) {
        int field = record.indexOf(name);
        if (field < 0) {
            return parser -> {
                throw new BadValueException("the union's branch '" + name + "' is not in " + record);
            };
        }
        Json.Reading<Object> value =
                branch(schema, collapsed(schema, record.field(field).type(), fallback));
        return parser -> {
            Object[] row = new Object[record.size()];
            row[field] = value.read(parser);
            return row;
        };
    }

    /** Avro's JSON encoding has one character for each byte, where other JSON has Base64. */
    private static Json.Reading<Object> branch(Schema schema, ValueReading plain) {
        if (schema.getType() != Schema.Type.BYTES && schema.getType() != Schema.Type.FIXED) {
            return plain;
        }
        ValueReader reader = Resolution.of(schema, schema, plain.type());
        return plain.withStrings(text -> {
            if (!ISO_8859_1.newEncoder().canEncode(text)) {
                throw new BadValueException(BadValueException.quote(text) + " is not bytes in Avro's JSON encoding");
            }
            ByteSink binary = new ByteSink();
            if (schema.getType() == Schema.Type.BYTES) {
                binary.putSigned(text.length());
            }
            return requireNonNull(
                    AvroInput.readWhole(binary.put(text.getBytes(ISO_8859_1)).toArray(), 0, reader));
        });
    }

    private static ValueReading tagged(ValueReading plain, Map<String, Json.Reading<Object>> branches) {
        Kind kind = plain.type().kind();
        return plain.withObjects(parser -> {
            String name = parser.nextFieldName();
            Json.Reading<Object> branch = name == null ? null : branches.get(name);
            if (branch == null && (kind == Kind.ROW || kind == Kind.MAP)) {
                return plain.read(parser);
            }
            JsonSpan object = JsonSpan.of(JsonReaders.text(parser).getBytes(UTF_8), 0);
            List<JsonSpan.Member> members = branch == null ? List.of() : object.members();
            if (branch == null || members.size() != 1 || members.get(0).value().isNull()) {
                return object.read(plain);
            }
            try {
                return members.get(0).value().read(branch);
            } catch (BadValueException unfit) {
                // A plain record or map may have a member with the name of its own branch.
                if ((kind == Kind.ROW || kind == Kind.MAP)
                        && !members.get(0).value().isObject()) {
                    return object.read(plain);
                }
                throw unfit;
            }
        });
    }
}
