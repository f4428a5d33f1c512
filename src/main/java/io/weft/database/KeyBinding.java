package io.weft.database;

import com.google.common.collect.Lists;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Texts;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Turns a key into values of its columns' own types, so that the database can use an index and rounds nothing. */
record KeyBinding(Dialect dialect, List<Column> columns, List<Boolean> padded) {
    /** Each way in which a row may hold the key; none if no row can. */
    List<List<Object>> tuples(List<Object> key) {
        List<List<Object>> parts = new ArrayList<>(key.size());
        for (int part = 0; part < key.size(); part++) {
            parts.add(spellings(key.get(part), columns.get(part), padded.get(part)));
        }
        return parts.stream().allMatch(part -> part.size() == 1)
                ? List.of(parts.stream().map(part -> part.get(0)).toList())
                : Lists.cartesianProduct(parts);
    }

    private List<Object> spellings(Object value, Column column, boolean isPadded) {
        if (isPadded && value instanceof String text && text.endsWith(" ")) {
            List<Object> both = new ArrayList<>(spellings(StringUtils.stripEnd(text, " "), column, false));
            if (column.field().trait() != Field.Trait.PADDED) {
                both.addAll(spellings(text, column, false));
            }
            return both;
        }
        try {
            Object fitted = column.fit(value, column.type());
            dialect.check(fitted, column);
            // The text 007 converts to the number 7, whose row has another key.
            boolean altered = value instanceof String
                    && !(fitted instanceof String)
                    && !(fitted instanceof Boolean)
                    && !Texts.format(fitted).equals(value);
            return altered ? List.of() : dialect.spellings(fitted, column);
        } catch (BadValueException impossible) {
            return List.of();
        }
    }
}
