package io.weft.connector;

import io.weft.reference.CachedReference;
import io.weft.topology.yaml.Section;
import io.weft.topology.yaml.Setting;
import java.time.Duration;
import java.util.Optional;

/** Reads the {@code cache} of a reference whose rows stay in a database or a service. */
public final class CacheReader {
    private static final int DEFAULT_ROWS = 100_000;

    private CacheReader() {}

    public static Optional<CachedReference.Limits> read(Section reference) {
        return reference.section("cache").map(cache -> {
            int rows = cache.value("maxRows", Setting.whole(1, 100_000_000)).orElse(DEFAULT_ROWS);
            Duration age = cache.value("maxAge", Setting.DURATION).orElse(Duration.ZERO);
            cache.require("maxAge", "30s");
            cache.finish();
            return new CachedReference.Limits(rows, age);
        });
    }
}
