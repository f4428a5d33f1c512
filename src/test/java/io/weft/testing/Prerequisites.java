package io.weft.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** What a test needs beyond a JDK. Without it the test skips with the reason; in CI it fails. */
public final class Prerequisites {
    private Prerequisites() {}

    public static void require(boolean present, String what) {
        if (System.getenv("CI") != null) {
            assertThat(present).as("CI must provide %s", what).isTrue();
        }
        Assumptions.assumeTrue(present, "needs " + what);
    }

    /** A file of the public data sets, which are not part of the project. {@code WEFT_TEST_DATA} names their folder. */
    public static Path publicData(String name) {
        Path file = Path.of(System.getenv().getOrDefault("WEFT_TEST_DATA", "../shared/data"), name)
                .toAbsolutePath();
        require(Files.exists(file), "the public data set " + name);
        return file;
    }
}
