package io.weft.format;

import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The address of the schema registry, and the credentials for it.
 *
 * @param certificate a PEM file of the authorities to trust in place of the JVM's
 */
public record RegistrySettings(
        URI url,
        @Nullable String user,
        @Nullable String password,
        @Nullable Path certificate) {
    /** Leaves out every secret, including a password in the URL. */
    @Override
    public String toString() {
        return url.getScheme() + "://" + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
    }
}
