package io.weft.connector.jdbc;

import com.google.common.collect.Lists;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Texts;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Turns a key into values of its columns' own types, so that the database can use an index and rounds nothing. */
record KeyBinding(Dialect dialect, List<Column> columns, List<Boolean> padded) {
    /** Each way in which a row may hold the key, one tuple after another; none if no row can. */
    List<Object> parameters(List<Object> key) {
        if (key.size() == 1) {
            return spellings(key.get(0), columns.get(0), padded.get(0));
        }
        List<List<Object>> parts = new ArrayList<>(key.size());
        for (int part = 0; part < key.size(); part++) {
            parts.add(spellings(key.get(part), columns.get(part), padded.get(part)));
        }
        List<Object> parameters = new ArrayList<>(key.size());
        Lists.cartesianProduct(parts).forEach(parameters::addAll);
        return parameters;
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
