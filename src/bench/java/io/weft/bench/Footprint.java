package io.weft.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A process, watched to its end.
 *
 * @param cpuSeconds in user and system mode
 * @param cpuByTime the processor seconds that it had used by each sample, in milliseconds since 1970
 * @param memoryBytes the most anonymous memory that it had resident, by Linux's account, sampled ten times a second
 * @param stateBytes of its state folder at the end or, if it clears that, the most that was seen there
 */
record Footprint(
        long beganMillis,
        double seconds,
        double cpuSeconds,
        NavigableMap<Long, Double> cpuByTime,
        long memoryBytes,
        long stateBytes) {
    private static final Pattern ANONYMOUS = Pattern.compile("RssAnon:\\s*(\\d+) kB");

    static Footprint of(ProcessBuilder builder, Path state) throws IOException, InterruptedException {
        double cpuBefore = cpuOfEndedChildren();
        NavigableMap<Long, Double> cpuByTime = new TreeMap<>(Map.of(0L, 0.0));
        long began = System.currentTimeMillis();
        Process process = builder.start();
        long memory = 0;
        long mostState = 0;
        for (int look = 1; !process.waitFor(100, TimeUnit.MILLISECONDS); look++) {
            memory = Math.max(memory, anonymousBytes(process));
            process.info()
                    .totalCpuDuration()
                    .ifPresent(used -> cpuByTime.put(System.currentTimeMillis(), used.toMillis() / 1e3));
            mostState = look % 50 == 0 ? Math.max(mostState, size(state.toFile())) : mostState;
        }
        double seconds = (System.currentTimeMillis() - began) / 1e3;
        Lab.requireSuccess(builder, process.exitValue());
        long lastState = size(state.toFile());
        return new Footprint(
                began,
                seconds,
                cpuOfEndedChildren() - cpuBefore,
                cpuByTime,
                memory,
                lastState > 0 ? lastState : mostState);
    }

    double cpuSecondsSince(long millis) {
        return cpuSeconds - cpuByTime.floorEntry(millis).getValue();
    }

    /** From the fields cutime and cstime of proc(5), which are in hundredths of a second. */
    private static double cpuOfEndedChildren() throws IOException {
        String[] fields = StringUtils.substringAfterLast(Files.readString(Path.of("/proc/self/stat")), ") ")
                .split(" ");
        return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / 100.0;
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
