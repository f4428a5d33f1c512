package io.weft.topology;

import io.weft.record.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Reads one kind of place from a topology. Each connector has one, which {@code Connectors} lists. */
public interface EndpointKind {
    /** The key that names such a place, as {@code topic} does. */
    String key();

    /** Why such a place cannot have the role, if it cannot. The text follows the key in a message. */
    default Optional<String> whyNot(EndpointSection.Role role) {
        return Optional.empty();
    }

    /** Gives nothing once it has reported a problem. */
    Optional<? extends Endpoint> read(EndpointSection section);

    /** Called in place of {@link #read} where {@code --file} replaces the place. It must accept the keys that only this kind has. */
    default void skip(EndpointSection section) {
        read(section);
    }

    /** The types that every place of this kind has. They come before the pipe's own {@code types}. */
    default List<Field> fixedFields() {
        return List.of();
    }

    /** The endpoint for the path that {@code --file} gives. Only the kind that reads files answers. */
    default Optional<? extends Endpoint> standIn(EndpointSection section, Path file) {
        return Optional.empty();
    }
}
