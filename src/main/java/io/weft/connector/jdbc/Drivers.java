package io.weft.connector.jdbc;

import io.weft.support.FileFailures;
import io.weft.support.RunFailedException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Finds the JDBC driver of a URL: one that comes with Weft, or one from a jar in the drivers folder. */
final class Drivers {
    /** The script bin/weft sets this property. */
    private static final String FOLDER_PROPERTY = "weft.drivers";

    /**
     * PostgreSQL's driver logs a malformed URL with its password, so its log is turned off. Holding the logger in a
     * field keeps that setting from being garbage-collected.
     */
    private static final Logger POSTGRES_LOG = Logger.getLogger("org.postgresql");

    private static final Map<Path, List<Driver>> LOADED = new ConcurrentHashMap<>();

    static {
        POSTGRES_LOG.setLevel(Level.OFF);
    }

    private Drivers() {}

    static Path folder() {
        return Path.of(System.getProperty(FOLDER_PROPERTY, "drivers")).toAbsolutePath();
    }

    static Optional<Driver> find(String url) throws SQLException {
        for (Driver driver : LOADED.computeIfAbsent(folder(), Drivers::load)) {
            if (driver.acceptsURL(url)) {
                return Optional.of(driver);
            }
        }
        return Optional.empty();
    }

    private static List<Driver> load(Path folder) {
        List<URL> jars = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.jar")) {
                for (Path jar : files) {
                    jars.add(jar.toUri().toURL());
                }
            } catch (IOException failure) {
                throw FileFailures.cannot("read " + folder, failure);
            }
        }
        ClassLoader loader = new URLClassLoader(jars.toArray(URL[]::new), Drivers.class.getClassLoader());
        try {
            return ServiceLoader.load(Driver.class, loader).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();
        } catch (ServiceConfigurationError | LinkageError broken) {
            throw new RunFailedException(
                    "A driver in " + folder + " cannot be loaded: " + broken.getMessage()
                            + ". Add the jars that it needs, or take one made for this version of Java.",
                    broken);
        }
    }
}
