package io.weft.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Programs on the PATH that tests run, and the servers among them, which end when this is closed. */
public final class Programs implements AutoCloseable {
    public record Result(int code, String output) {
        public String succeeded() {
            assertThat(code).as("the exit code, after:%n%s", output).isZero();
            return output;
        }

        public String failed() {
            assertThat(code).as("the exit code, after:%n%s", output).isNotZero();
            return output;
        }
    }

    private final Path folder;
    private final Map<String, String> environment = new HashMap<>();
    private final Deque<Process> started = new ArrayDeque<>();

    /** @param folder takes the logs */
    public Programs(Path folder) {
        this.folder = folder;
    }

    /** Skips the test if the program is absent. */
    public static Path find(String program) {
        Optional<Path> found = Splitter.on(File.pathSeparator)
                .splitToStream(System.getenv("PATH"))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst();
        Prerequisites.require(found.isPresent(), "the program " + program);
        return found.orElseThrow();
    }

    public Programs with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** @param command the program and its first arguments, apart by spaces */
    public Result run(String command, String... more) throws IOException, InterruptedException {
        return feed("", command, more);
    }

    public Result feed(String input, String command, String... more) throws IOException, InterruptedException {
        Path given = Files.writeString(Files.createTempFile(folder, "input", ""), input);
        Process process = builder(command, more).redirectInput(given.toFile()).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.waitFor(), output);
    }

    /** Logs to {@code PROGRAM.log}. */
    public Process start(String command, String... more) throws IOException {
        ProcessBuilder builder = builder(command, more);
        Process process = builder.redirectOutput(
                        folder.resolve(Path.of(builder.command().get(0)).getFileName() + ".log")
                                .toFile())
                .start();
        started.push(process);
        return process;
    }

    public String log(String program) throws IOException {
        return Files.readString(folder.resolve(program + ".log"));
    }

    private ProcessBuilder builder(String command, String... more) {
        List<String> words = new ArrayList<>(Splitter.on(' ').splitToList(command));
        words.set(0, find(words.get(0)).toString());
        words.addAll(List.of(more));
        ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
        builder.environment()
                .keySet()
                .removeIf(name -> name.startsWith("WEFT_")
                        || name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
        builder.environment().putAll(environment);
        return builder;
    }

    @Override
    public void close() {
        for (Process process : started) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }
}
