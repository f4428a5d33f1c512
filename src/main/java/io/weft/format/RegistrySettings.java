package io.weft.format;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the schema registry is, and how to be let in.
 *
 * @param certificate a PEM file of the authorities to trust in place of the JVM's
 */
public record RegistrySettings(
        URI url,
        @Nullable String user,
        @Nullable String password,
        @Nullable Path certificate) {
    /** Has no secret, even one that is written into the URL. */
    @Override
    public String toString() {
        return url.getScheme() + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
    }
}
