package io.weft.store;

import io.weft.support.Futures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads files through once, so that the system caches them. Each lookup in a cold file would wait for the disk. */
final class PageCache {
    private static final Logger LOG = LoggerFactory.getLogger(PageCache.class);

    private static final int READ_BYTES = 256 << 10;

    private PageCache() {}

    static void warm(Path file) {
        try (InputStream bytes = Files.newInputStream(file)) {
            IOUtils.copyLarge(bytes, OutputStream.nullOutputStream(), new byte[READ_BYTES]);
        } catch (IOException replaced) {
            LOG.debug("{} was not read ahead", file, replaced);
        }
    }

    static void warmInBackground(List<Path> files) {
        if (!files.isEmpty()) {
            Futures.threads("read-ahead")
                    .newThread(() -> files.forEach(PageCache::warm))
                    .start();
        }
    }
}
