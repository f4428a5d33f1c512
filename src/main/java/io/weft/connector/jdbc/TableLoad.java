package io.weft.connector.jdbc;

import io.weft.support.OutageException;
import io.weft.support.RunFailedException;
import io.weft.support.progress.Progress;
import io.weft.support.progress.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Writes all the tables of one database in one transaction, once a bounded run has ended. They are filled in the order of
 * the outputs and emptied in reverse, so a later table may have a foreign key to an earlier one.
 */
record TableLoad(DrainContext context, List<TableDrain> drains, Progress progress) {
    /** @param tolerable asked before the commit; a run from a file or database that it declines leaves its tables as they were */
    void run(BooleanSupplier tolerable) {
        // To the high watermark, since the last commit's markers may still be on their way.
        List<Long> ends = drains.stream()
                .map(drain -> drain.offsets().highWatermarks().getOrDefault(0, 0L))
                .toList();
        retry(connection -> {
            while (true) {
                try {
                    return load(connection, ends, tolerable);
                } catch (TableDrain.OvertakenException overtaken) {
                    connection.rollback();
                    context.cluster().retrier().proceed();
                }
            }
        });
        retry(connection -> {
            for (TableDrain drain : drains) {
                drain.relay(connection);
            }
            return true;
        });
        for (int i = 0; i < drains.size(); i++) {
            drains.get(i).offsets().deleteBefore(Map.of(0, ends.get(i)));
        }
    }

    private void retry(Database.Work<Boolean> work) {
        context.cluster().retrier().retryFromOutage(() -> database().call(Database.Access.WRITE, work));
    }

    private Database database() {
        return drains.get(0).target().database();
    }

    private boolean load(Connection connection, List<Long> ends, BooleanSupplier tolerable) throws SQLException {
        List<Draft> drafts = drains.stream()
                .map(drain -> new Draft(drain.target(), context.plan().name()))
                .toList();
        for (int i = 0; i < drains.size(); i++) {
            drains.get(i).prepare(connection);
            drafts.get(i).discard(connection);
        }
        List<TableWriter> writers = new ArrayList<>();
        for (int i = 0; i < drains.size(); i++) {
            DatabaseTarget target = drains.get(i).target();
            if (!context.fromTopic()) {
                target.requireRuleOrEmpty(connection);
            }
            writers.add(drains.get(i)
                    .writer(
                            connection,
                            context.fromTopic()
                                    ? target.ensure(connection)
                                    : drafts.get(i).open(connection)));
        }
        fill(connection, writers, ends);
        boolean kept = context.fromTopic() || tolerable.getAsBoolean();
        try {
            if (kept) {
                connection.commit();
            } else {
                connection.rollback();
            }
            for (Draft draft : drafts) {
                if (kept) {
                    draft.publish(connection);
                } else {
                    draft.discard(connection);
                }
            }
        } catch (SQLException failure) {
            throw context.fromTopic() ? database().failure(failure) : unsure(failure);
        }
        return kept;
    }

    private void fill(Connection connection, List<TableWriter> writers, List<Long> ends) throws SQLException {
        long[] starts = new long[drains.size()];
        for (int i = drains.size() - 1; i >= 0; i--) {
            starts[i] = drains.get(i).position(connection);
            // A later position means that this very load was committed, and only the answer was lost.
            if (drains.get(i).target().rule().overwrites() && (starts[i] == 0 || !context.fromTopic())) {
                writers.get(i).clear(connection);
            }
        }
        for (int i = 0; i < drains.size(); i++) {
            long start = starts[i];
            long end = ends.get(i);
            try (Step step = progress.begin("Writing " + drains.get(i).name())) {
                drains.get(i)
                        .write(
                                connection,
                                writers.get(i),
                                start,
                                end,
                                (rows, reached) -> step.advance(rows, (reached - start) / (double) (end - start)));
                step.complete();
            }
        }
    }

    /** With no bookmark to tell whether the commit went through, trying again could write every row twice. */
    private RuntimeException unsure(SQLException failure) {
        RuntimeException explained = database().failure(failure);
        return explained instanceof OutageException && database().dialect().product() != Dialect.Product.SQLITE
                ? new RunFailedException("The database " + database() + " failed during the commit ("
                        + database().reason(failure)
                        + "). Each table has all of this run's rows or none. See which before you run again.")
                : explained;
    }
}
