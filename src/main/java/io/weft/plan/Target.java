package io.weft.plan;

import io.weft.connector.jdbc.DatabaseTarget;
import io.weft.connector.xref.ListRecord;
import io.weft.expression.Expression;
import io.weft.format.FileTarget;
import io.weft.format.KeyEncoder;
import io.weft.format.MessageEncoder;
import io.weft.record.BadValueException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An endpoint that is written, with its encoding ready. */
public sealed interface Target {
    /** @param key null passes the input's Kafka key through */
    record Topic(
            String name, MessageEncoder values, @Nullable Key key) implements Target {}

    record Key(Expression expression, KeyEncoder encoder) {}

    record File(Path path, FileTarget rows) implements Target {}

    /** @param oldId what the id that the database gives a row is listed under, if it is */
    record Table(DatabaseTarget rows, @Nullable Expression oldId) implements Target {}

    /** @param pairs throws {@link BadValueException} for a row that no list can hold */
    record Xref(String name, boolean overwrites, Function<Object[], ListRecord.Entry> pairs) implements Target {}
}
