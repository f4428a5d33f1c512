package io.weft.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.testing.Prerequisites;
import io.weft.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The project's Dockerfile, built by buildah on a base that is made from this machine's JDK, so nothing is pulled. */
final class Image {
    private static final String NAME = "localhost/weft";
    private static final Pattern LIBRARY = Pattern.compile("(/\\S+) \\(0x");

    private final Programs programs;
    private final String buildah;

    Image(Programs programs, Path folder) throws IOException, InterruptedException {
        Programs.find("buildah");
        Prerequisites.require(System.getProperty("user.name").equals("root"), "root, for buildah's chroot");
        this.programs = programs.with("BUILDAH_ISOLATION", "chroot");
        this.buildah = "buildah --storage-driver vfs --root " + folder.resolve("images") + " --runroot "
                + folder.resolve("run");
        Path base = Files.createDirectories(folder.resolve("base"));
        fill(base.resolve("root"));
        Files.writeString(base.resolve("Dockerfile"), "FROM scratch\nCOPY root/ /\nENV PATH=/opt/java/bin:/bin\n");
        programs.run(buildah + " bud --pull-never --tag localhost/base", base.toString())
                .succeeded();
        programs.run(buildah + " bud --pull-never --build-arg BASE_IMAGE=localhost/base --file docker/Dockerfile --tag "
                        + NAME + " .")
                .succeeded();
    }

    private void fill(Path root) throws IOException, InterruptedException {
        Path java = root.resolve("opt/java");
        assertThat(ToolProvider.findFirst("jlink")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "--add-modules",
                                "java.se,jdk.unsupported,jdk.management,jdk.crypto.ec",
                                "--output",
                                java.toString()))
                .isZero();
        List<String> binaries = new ArrayList<>(List.of(
                java.resolve("lib/server/libjvm.so").toString(),
                java.resolve("lib/libzip.so").toString()));
        for (String tool : List.of("sh", "dirname", "mkdir", "chown", "chmod")) {
            binaries.add(Files.copy(
                            Programs.find(tool),
                            Files.createDirectories(root.resolve("bin")).resolve(tool))
                    .toString());
        }
        Set<Path> libraries = LIBRARY.matcher(
                        programs.run("ldd", binaries.toArray(String[]::new)).output())
                .results()
                .map(library -> Path.of(library.group(1)))
                .filter(library -> !library.startsWith(root))
                .collect(Collectors.toCollection(HashSet::new));
        // Native libraries that were built for an older glibc still ask for these.
        Path glibc = libraries.stream()
                .filter(library -> library.endsWith("libc.so.6"))
                .findFirst()
                .orElseThrow();
        Stream.of("libpthread.so.0", "librt.so.1", "libdl.so.2")
                .map(glibc::resolveSibling)
                .forEach(libraries::add);
        for (Path library : libraries) {
            Path copy = root.resolve(library.getRoot().relativize(library));
            Files.createDirectories(copy.getParent());
            Files.copy(library, copy);
        }
        Files.writeString(Files.createDirectories(root.resolve("etc")).resolve("passwd"), "root:x:0:0::/:/bin/sh\n");
    }

    JsonNode configuration() throws IOException, InterruptedException {
        return new ObjectMapper()
                .readTree(
                        programs.run(buildah + " inspect --type image " + NAME).succeeded())
                .at("/OCIv1/config");
    }

    /** Starts the image's entry point as its user. The process logs to {@code buildah.log}. */
    Process start(List<String> options, List<String> arguments) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(options);
        words.add(
                programs.run(buildah + " from --pull-never " + NAME).succeeded().strip());
        words.add("--");
        configuration().get("Entrypoint").forEach(word -> words.add(word.asText()));
        words.addAll(arguments);
        return programs.start(buildah + " run", words.toArray(String[]::new));
    }
}
