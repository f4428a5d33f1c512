package io.weft.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads table files through once, so that the system has them in its cache. Lookups in a cold file would each wait for
 * the disk to read one page, and RocksDB drops a file that it has written in bulk from the cache.
 */
final class PageCache {
    private static final Logger LOG = LoggerFactory.getLogger(PageCache.class);
    private static final int READ_BYTES = 1 << 20;

    private PageCache() {}

    static void warm(Path file) {
        try (InputStream bytes = Files.newInputStream(file)) {
            IOUtils.copyLarge(bytes, OutputStream.nullOutputStream(), new byte[READ_BYTES]);
        } catch (IOException compactedAway) {
            LOG.debug("{} was not read ahead", file, compactedAway);
        }
    }

    static void warmInBackground(Path folder) {
        Thread thread = new Thread(
                () -> Stream.ofNullable(folder.toFile().listFiles((parent, name) -> name.endsWith(".sst")))
                        .flatMap(Stream::of)
                        .forEach(file -> warm(file.toPath())),
                "weft-read-ahead");
        thread.setDaemon(true);
        thread.start();
    }
}
