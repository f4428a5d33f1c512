package io.weft.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** A throw-away MariaDB from Debian's packages, on a free loopback port, with the package's case-blind collation. */
public final class MariaDbServer implements DatabaseServer {
    private static final Path SERVER = Path.of("/usr/sbin/mariadbd");

    private final Path folder = Files.createTempDirectory("weft-mariadb");
    private final int port = Http.freePort();
    private Process process;

    private MariaDbServer() throws IOException {}

    /** Creates a server and starts it. Where MariaDB is not installed, the test is skipped. */
    public static MariaDbServer create() throws IOException {
        Prerequisites.require(Files.isExecutable(SERVER), "MariaDB at " + SERVER);
        MariaDbServer server = new MariaDbServer();
        if (server.launch("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db")
                        .onExit()
                        .join()
                        .exitValue()
                != 0) {
            throw new IOException(
                    "mariadb-install-db failed: " + Files.readString(server.folder.resolve("server.log")));
        }
        server.start();
        return server;
    }

    @Override
    public void start() throws IOException {
        process = launch(
                SERVER.toString(),
                "--port=" + port,
                "--bind-address=127.0.0.1",
                "--socket=" + folder.resolve("socket"),
                "--character-set-server=utf8mb4",
                "--innodb-flush-log-at-trx-commit=0",
                "--default-time-zone=+05:00");
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> {
            try (Connection connection = DriverManager.getConnection(url() + "&createDatabaseIfNotExist=true")) {
                return connection.isValid(1);
            }
        });
    }

    @Override
    public void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public String url() {
        return "jdbc:mariadb://127.0.0.1:" + port + "/weft?user=root";
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        PathUtils.deleteDirectory(folder);
    }

    private Process launch(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                program,
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--user=" + System.getProperty("user.name"),
                "--innodb-log-file-size=16M"));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("server.log").toFile()))
                .start();
    }
}
