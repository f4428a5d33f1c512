package io.weft.plan;

import io.weft.connector.jdbc.DatabaseSource;
import io.weft.connector.jdbc.DatabaseTarget;
import io.weft.connector.xref.Ids;
import io.weft.expression.Expression;
import io.weft.record.RecordType;
import io.weft.support.ConfigException;
import io.weft.support.OutageException;
import io.weft.support.Retrier;
import io.weft.support.RunFailedException;
import io.weft.topology.Endpoint;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks databases for their tables.
 *
 * @param retrier null for a command that reports an unreachable database and does not wait for it
 */
public record DatabaseCatalog(Catalog others, @Nullable Retrier retrier) implements Catalog {
    @Override
    public Source source(String pipe, Endpoint endpoint) {
        return endpoint instanceof Endpoint.Jdbc jdbc
                ? new Source.Jdbc(jdbc, ask(jdbc, () -> DatabaseSource.describe(jdbc.settings())))
                : others.source(pipe, endpoint);
    }

    @Override
    public Target target(Endpoint endpoint, RecordType type, @Nullable Expression key) {
        if (endpoint instanceof Endpoint.Jdbc jdbc) {
            Target.Table table = unchecked(jdbc, type, key);
            return new Target.Table(ask(jdbc, table.rows()::checked), table.oldId());
        }
        return others.target(endpoint, type, key);
    }

    /** The target, with nothing contacted. */
    public static Target.Table unchecked(Endpoint.Jdbc jdbc, RecordType type, @Nullable Expression oldId) {
        if (oldId != null && !Ids.canBe(oldId.type())) {
            throw new ConfigException(
                    jdbc.position(),
                    "The old_id of generatedIds is " + oldId.type()
                            + ", but an id is text or a number. Write CAST(... AS VARCHAR).");
        }
        return new Target.Table(new DatabaseTarget(jdbc.settings(), jdbc.rule(), type), oldId);
    }

    /** A wrong password or wrong SQL is a mistake in the topology, and is listed with the others. */
    private <T> T ask(Endpoint.Jdbc jdbc, Supplier<T> question) {
        Supplier<T> once = () -> {
            try {
                return question.get();
            } catch (RunFailedException refused) {
                throw new ConfigException(jdbc.position(), String.valueOf(refused.getMessage()));
            }
        };
        try {
            return retrier == null ? once.get() : retrier.retry(once);
        } catch (OutageException away) {
            throw new ConfigException(
                    jdbc.position(),
                    "Cannot reach " + away.getMessage() + ". Check the URL, and that the server is running.");
        }
    }
}
