package io.weft.plan;

import io.weft.expression.Expression;
import io.weft.expression.Rewriting;
import io.weft.format.KeyDecoder;
import io.weft.format.MessageSource;
import io.weft.record.Field;
import io.weft.record.RecordType;
import java.util.Optional;
import java.util.OptionalInt;

/** An endpoint that is read, with its fields known. The methods here are all that the planner and the merge ask of it. */
public interface Source {
    /** How a reference's rows change while a run goes on. */
    enum Updates {
        /** They are loaded once, so no record waits for one. */
        NONE,
        /** A local store is loaded again when its files are replaced, and then announces that any key may have a row. */
        RELOADED,
        /** A local store follows them, and announces each key that gets a row. */
        FOLLOWED,
        /** They stay in their source, which is asked for each batch. A record that waits has to ask again. */
        QUERIED
    }

    /** How the records of a topic are decoded. */
    record Messages(MessageSource values, KeyDecoder keys, boolean areChangeEvents) {}

    RecordType type();

    Updates updates();

    /** Present for a topic, whose records the merge decodes itself. Other inputs hand it decoded rows. */
    default Optional<Messages> messages() {
        return Optional.empty();
    }

    default boolean isTopic() {
        return messages().isPresent();
    }

    default boolean hasChangeEvents() {
        return messages().filter(Messages::areChangeEvents).isPresent();
    }

    /** For an input whose rows come from no file: the name of its database, as rejects give it. */
    default Optional<String> database() {
        return Optional.empty();
    }

    /** Whether Weft loads the rows into a store of its own, which it can then index by any value or range. */
    default boolean hasRowStore() {
        return false;
    }

    /** Whether no two rows have the same values in these fields. */
    default boolean isUniqueBy(int[] fields) {
        return false;
    }

    /** The field that numbers the rows, if their order has a meaning. It breaks the ties of {@code orderBy}. */
    default OptionalInt positionField() {
        return OptionalInt.empty();
    }

    /** Whether a key keeps its row for ever, once it has one. */
    default boolean neverForgets() {
        return false;
    }

    /** Why rows cannot be found by this field, if they cannot. */
    default Optional<String> whyNoKey(int field) {
        return Optional.empty();
    }

    /** The expression whose value is looked for in a field. If either is a UUID, it gives the one spelling that stores keep. */
    default Expression probe(Field field, Expression written) {
        boolean uuid = field.trait() == Field.Trait.UUID || written.trait() == Field.Trait.UUID;
        return uuid ? Rewriting.asUuid(written) : written;
    }
}
