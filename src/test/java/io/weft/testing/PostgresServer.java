package io.weft.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * A throw-away PostgreSQL from Debian's packages, on a free loopback port. It trusts the user {@link #USER}, is in UTC,
 * and orders text by code point. Its data lasts over {@link #stop} and {@link #start}, until {@link #close}.
 */
public final class PostgresServer implements DatabaseServer {
    public static final String USER = "weft";

    private static final Path VERSIONS = Path.of("/usr/lib/postgresql");

    /** PostgreSQL refuses to run as root. */
    private static final boolean AS_ROOT = "root".equals(System.getProperty("user.name"));

    private final Path programs;
    private final Path folder;
    private final int port;
    private boolean running;

    private PostgresServer(Path programs) throws IOException {
        this.programs = programs;
        folder = Files.createTempDirectory("weft-postgres");
        if (AS_ROOT) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
    }

    /** Creates a server and starts it. Where PostgreSQL is not installed, the test is skipped. */
    public static PostgresServer create() throws IOException {
        Optional<Path> programs = programs();
        Prerequisites.require(programs.isPresent(), "PostgreSQL under " + VERSIONS);
        PostgresServer server = new PostgresServer(programs.orElseThrow());
        try {
            server.run(
                    "initdb",
                    "-D",
                    "data",
                    "-U",
                    USER,
                    "--auth=trust",
                    "--encoding=UTF8",
                    "--locale=C.UTF-8",
                    "--no-sync");
            server.start();
        } catch (IOException failure) {
            server.close();
            throw failure;
        }
        return server;
    }

    @Override
    public void start() throws IOException {
        String settings = "-p " + port
                + " -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -c timezone=UTC";
        run("pg_ctl", "start", "-D", "data", "-l", "server.log", "-w", "-o", settings);
        running = true;
    }

    @Override
    public void stop() throws IOException {
        run("pg_ctl", "stop", "-D", "data", "-m", "fast", "-w");
        running = false;
    }

    @Override
    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=" + USER;
    }

    public List<String> log() throws IOException {
        return Files.readAllLines(folder.resolve("server.log"));
    }

    /** Compiles a locale for the server to use, and tells whether this machine has what that needs. */
    public boolean addLocale(String name, String charset) throws IOException {
        if (!Files.exists(Path.of("/usr/share/i18n/locales", name))) {
            return false;
        }
        run(
                "/usr/bin/localedef",
                "-i",
                name,
                "-f",
                charset,
                folder.resolve(name).toString());
        return true;
    }

    public int port() {
        return port;
    }

    /** From now on, every user but {@link #USER} needs a password. */
    public void requirePasswords() throws IOException {
        Files.writeString(
                folder.resolve("data/pg_hba.conf"),
                "host all " + USER + " 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
        run("pg_ctl", "reload", "-D", "data");
    }

    @Override
    public void close() throws IOException {
        if (running) {
            stop();
        }
        PathUtils.deleteDirectory(folder);
    }

    private static Optional<Path> programs() throws IOException {
        if (!Files.isDirectory(VERSIONS)) {
            return Optional.empty();
        }
        try (Stream<Path> versions = Files.list(VERSIONS)) {
            return versions.map(version -> version.resolve("bin"))
                    .filter(bin -> Files.isExecutable(bin.resolve("initdb")))
                    .max(Comparator.naturalOrder());
        }
    }

    private void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(AS_ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().put("LOCPATH", folder + ":/usr/lib/locale");
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command + " failed: " + output);
        }
    }
}
