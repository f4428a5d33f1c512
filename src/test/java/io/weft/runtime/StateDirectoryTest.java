package io.weft.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateDirectoryTest {
    private static final String OPEN = "rwxr-xr-x";
    private static final String CLOSED = "rwx------";

    @TempDir
    private Path folder;

    private Path open(String name) throws IOException {
        return Files.setPosixFilePermissions(
                Files.createDirectories(folder.resolve(name)), PosixFilePermissions.fromString(OPEN));
    }

    private String mode(String name) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name)));
    }

    @Test
    void aDirectoryOfItsOwnIsClosed() throws IOException {
        new StateDirectory(open("state")).topology("job").close();
        assertThat(mode("state")).isEqualTo(CLOSED);
    }

    @Test
    void inADirectoryWithOtherThingsOnlyItsOwnFoldersAreClosed() throws IOException {
        open("state/lost+found");
        open("state/topologies/not-state");
        Files.createFile(open("state/broker").resolve("lock"));
        Files.createFile(open("state/topologies/earlier").resolve("lock"));

        new StateDirectory(open("state")).topology("job").close();

        assertThat(mode("state")).isEqualTo(OPEN);
        assertThat(mode("state/topologies/not-state")).isEqualTo(OPEN);
        for (String own : new String[] {"broker", "topologies/earlier", "topologies/job"}) {
            assertThat(mode("state/" + own)).as(own).isEqualTo(CLOSED);
        }
    }
}
