package io.weft.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A process, watched to its end.
 *
 * @param memoryBytes the most anonymous memory that it had resident, by Linux's account, sampled ten times a second
 * @param stateBytes of its state folder at the end or, if it clears that, the most that was seen there
 */
record Footprint(double seconds, long memoryBytes, long stateBytes) {
    private static final Pattern ANONYMOUS = Pattern.compile("RssAnon:\\s*(\\d+) kB");

    static Footprint of(ProcessBuilder builder, Path state) throws IOException, InterruptedException {
        long began = System.currentTimeMillis();
        Process process = builder.start();
        long memory = 0;
        long mostState = 0;
        for (int look = 1; !process.waitFor(100, TimeUnit.MILLISECONDS); look++) {
            memory = Math.max(memory, anonymousBytes(process));
            mostState = look % 50 == 0 ? Math.max(mostState, size(state.toFile())) : mostState;
        }
        double seconds = (System.currentTimeMillis() - began) / 1e3;
        Lab.requireSuccess(builder, process.exitValue());
        long lastState = size(state.toFile());
        return new Footprint(seconds, memory, lastState > 0 ? lastState : mostState);
    }

    private static long anonymousBytes(Process process) {
        try {
            Matcher line = ANONYMOUS.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            return line.find() ? 1024 * Long.parseLong(line.group(1)) : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    /** By {@link File}, for which a file that has just been deleted is empty and no error. */
    private static long size(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Stream.of(children).mapToLong(Footprint::size).sum();
    }
}
