package io.weft.connector.jdbc;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.weft.record.BadValueException;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.support.Retrier;
import io.weft.support.RunFailedException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A reference that stays in its database, and is asked for a group of keys at a time. The database only narrows the rows
 * down: Weft matches them to the keys by its own rules, so the result is that of any other source.
 */
public final class KeyLookup implements Reference, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KeyLookup.class);
    private static final int FETCH_SIZE = 2000;

    private final String name;
    private final Selection selection;
    private final Dialect dialect;
    private final KeyList sql;
    private final int[] fields;
    private final List<Column> columns;
    private final KeyEncoding encoding;
    private final KeyBinding binding;
    private final ConnectionPool pool;
    private final Retrier retrier;
    private final LongSupplier unasked;

    /**
     * @param padded for each key, whether trailing spaces do not count
     * @param unasked counts a row that came for no key, and tells how many have
     */
    public KeyLookup(
            String name,
            Selection selection,
            List<Boolean> padded,
            int connections,
            Retrier retrier,
            LongSupplier unasked) {
        DatabaseSource source = selection.source();
        this.name = name;
        this.selection = selection;
        this.dialect = source.dialect();
        this.sql = new KeyList(selection.sql());
        this.fields = selection.keys();
        this.columns = IntStream.of(fields).mapToObj(source::keyColumn).toList();
        this.encoding = new KeyEncoding(padded);
        this.binding = new KeyBinding(dialect, columns, padded);
        this.pool = new ConnectionPool(source.database(), connections);
        this.retrier = retrier;
        this.unasked = unasked;
    }

    @Override
    public List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
        List<JoinKey> keys = Lists.transform(requests, LookupRequest::key);
        List<List<Object[]>> found = new ArrayList<>(keys.size());
        int room = (dialect.mostParameters() - selection.parameterCount()) / sql.marks();
        List<Asked> statement = new ArrayList<>(keys.size());
        int parameters = 0;
        for (JoinKey key : keys) {
            Asked asked = new Asked(key, binding.parameters(key.values()), new ArrayList<>(1));
            found.add(asked.rows());
            if (parameters > 0 && parameters + asked.parameters().size() > room) {
                retry(statement, budget);
                statement.clear();
                parameters = 0;
            }
            if (!asked.parameters().isEmpty()) {
                statement.add(asked);
                parameters += asked.parameters().size();
            }
        }
        if (parameters > 0) {
            retry(statement, budget);
        }
        return found.stream().map(LookupResult::of).toList();
    }

    /** All the spellings of a key go in one statement, so that no row comes twice. */
    private record Asked(JoinKey key, List<Object> parameters, List<Object[]> rows) {}

    private void retry(List<Asked> keys, Budget budget) {
        retrier.retry(() -> pool.call(connection -> {
            try {
                return fetch(connection, keys, budget);
            } catch (SQLException failure) {
                if (!dialect.blamesValue(failure)) {
                    throw failure;
                }
                connection.rollback();
                List<Asked> possible = possible(connection, keys);
                return possible.isEmpty() ? possible : fetch(connection, possible, budget);
            }
        }));
    }

    /**
     * The keys that their columns can hold. They are bound to a statement that reads no row, so that a fault in the data,
     * such as a division by zero in the query, is never taken for a miss.
     */
    private List<Asked> possible(Connection connection, List<Asked> keys) throws SQLException {
        try (PreparedStatement probe =
                prepare(connection, keys, query -> "SELECT 1 FROM (" + query + "\n) weft_probe WHERE 1 = 0")) {
            probe.execute();
            return keys;
        } catch (SQLException failure) {
            if (!dialect.blamesValue(failure)) {
                throw failure;
            }
            connection.rollback();
        }
        List<Asked> possible = new ArrayList<>();
        if (keys.size() > 1) {
            possible.addAll(possible(connection, keys.subList(0, keys.size() / 2)));
            possible.addAll(possible(connection, keys.subList(keys.size() / 2, keys.size())));
        }
        return possible;
    }

    /** Gives the keys their rows, in place of any that a broken attempt has left. */
    private List<Asked> fetch(Connection connection, List<Asked> keys, Budget budget) throws SQLException {
        Map<JoinKey, List<Object[]>> found = Maps.newHashMapWithExpectedSize(keys.size());
        for (Asked asked : keys) {
            asked.rows().clear();
            found.put(asked.key(), asked.rows());
        }
        try (PreparedStatement statement = prepare(connection, keys, UnaryOperator.identity());
                ResultSet result = statement.executeQuery()) {
            ResultRows rows = selection.rows(result);
            while (result.next()) {
                budget.spend(1);
                Object[] row = read(rows);
                Object[] values = new Object[fields.length];
                Arrays.setAll(values, part -> row[fields[part]]);
                JoinKey key = encoding.key(values);
                List<Object[]> matching = found.get(key);
                if (matching != null) {
                    matching.add(row);
                } else if (unasked.getAsLong() == 1) {
                    LOG.warn(
                            "The database gave the reference '{}' a row with the key {}, which was not asked for. Its collation may ignore"
                                    + " letter case or trailing spaces; Weft does not, so such rows match nothing. The summary counts them as unasked.",
                            name,
                            key);
                }
            }
        }
        return keys;
    }

    private Object[] read(ResultRows rows) throws SQLException {
        try {
            return rows.read();
        } catch (BadValueException misfit) {
            throw new RunFailedException("The reference '" + name + "' has a row that cannot be read: "
                    + misfit.getMessage() + ". Correct the row, or give the field a type that holds it under 'types'.");
        }
    }

    private PreparedStatement prepare(Connection connection, List<Asked> keys, UnaryOperator<String> wrapping)
            throws SQLException {
        List<Object> parameters = new ArrayList<>(keys.size());
        keys.forEach(asked -> parameters.addAll(asked.parameters()));
        int count = selection.takesArray() ? 1 : parameters.size() / fields.length;
        PreparedStatement statement = connection.prepareStatement(wrapping.apply(sql.expand(dialect, columns, count)));
        statement.setFetchSize(FETCH_SIZE);
        selection.bind(statement);
        int index = selection.parameterCount();
        if (selection.takesArray()) {
            Postgres.bindArray(statement, ++index, parameters);
            return statement;
        }
        for (int mark = 0; mark < sql.marks(); mark++) {
            for (int i = 0; i < parameters.size(); i++) {
                dialect.bind(statement, ++index, parameters.get(i), columns.get(i % fields.length));
            }
        }
        return statement;
    }

    @Override
    public void close() {
        pool.close();
    }
}
