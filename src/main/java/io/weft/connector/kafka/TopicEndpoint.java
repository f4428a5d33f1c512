package io.weft.connector.kafka;

import io.weft.connector.ConnectorCatalog;
import io.weft.connector.ConnectorEndpoint;
import io.weft.expression.Expression;
import io.weft.format.Declaration;
import io.weft.format.MessageSettings;
import io.weft.plan.Catalog;
import io.weft.record.RecordType;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A topic of the user's. */
public record TopicEndpoint(MessageSettings settings) implements ConnectorEndpoint {
    public String name() {
        return settings.topic();
    }

    @Override
    public Declaration declaration() {
        return settings.declaration();
    }

    @Override
    public boolean isStoredLocally() {
        return true;
    }

    @Override
    public Object place() {
        return name();
    }

    @Override
    public Optional<MessageSettings> messages() {
        return Optional.of(settings);
    }

    @Override
    public TopicSource source(Supplier<List<Catalog.MatchedField>> matched, ConnectorCatalog catalog) {
        return new TopicSource(
                this, catalog.messages().source(settings), catalog.messages().keyDecoder(settings));
    }

    @Override
    public TopicTarget target(RecordType type, @Nullable Expression key, ConnectorCatalog catalog) {
        return new TopicTarget(
                name(),
                catalog.messages().encoder(settings, type),
                key,
                key == null ? null : catalog.messages().keyEncoder(settings, key.type()));
    }

    @Override
    public String toString() {
        return "topic " + name();
    }
}
