package io.weft.connector;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ClassToInstanceMap;
import com.google.common.collect.MutableClassToInstanceMap;
import com.google.common.io.Closer;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Supplier;

/** What connectors have opened for a run. It is closed in the reverse order. */
public final class RunResources implements Closeable {
    private final ClassToInstanceMap<Closeable> shared = MutableClassToInstanceMap.create();
    private final Closer closer = Closer.create();

    @CanIgnoreReturnValue
    public <T extends Closeable> T closeLater(T resource) {
        return closer.register(resource);
    }

    /** The run's one object of this class, which is made when it is first asked for. */
    public <T extends Closeable> T shared(Class<T> type, Supplier<T> factory) {
        if (!shared.containsKey(type)) {
            shared.putInstance(type, closeLater(factory.get()));
        }
        return require(type);
    }

    /** The run's one object of this class, which has been made already. */
    public <T extends Closeable> T require(Class<T> type) {
        return requireNonNull(shared.getInstance(type));
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}
