package io.weft.bench;

import com.google.common.math.Quantiles;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What was measured of one run, or the medians of several. A figure that does not apply is NaN, and prints as nothing. */
final class Figures {
    private static final Pattern LOAD = Pattern.compile("Loading .*: done.* in ([\\d.]+) s");

    enum Figure {
        SECONDS("whole process", "%.2f s"),
        CPU("CPU", "%.1f s"),
        /** By Weft's own log. */
        LOAD("load", "%.1f s"),
        FIRST_OUTPUT("to first output", "%.1f s"),
        /** Input records over the whole process less the load, so start-up and shutdown count. */
        RATE_AFTER_LOAD("records/s after the load", "%,.0f"),
        /** Input records between the broker's receipt of the first output and of the last. */
        RATE_ONCE_LOADED("records/s once loaded", "%,.0f"),
        CPU_ONCE_LOADED("CPU a record once loaded", "%.2f us"),
        STATE("state on disk", "%,.0f MB"),
        OWN_TOPICS("own topics", "%,.0f MB"),
        MEMORY("anonymous memory", "%,.0f MB"),
        /** The most that any collection left. It includes garbage in the old generation. */
        HEAP("heap after GC", "%,.0f MB");

        private final String heading;
        private final String pattern;

        Figure(String heading, String pattern) {
            this.heading = heading;
            this.pattern = pattern;
        }
    }

    private final Map<Figure, Double> values = new EnumMap<>(Figure.class);

    /** @param log of the process */
    static Figures of(Footprint process, String log, long records) {
        double load = LOAD.matcher(log)
                .results()
                .mapToDouble(line -> Double.parseDouble(line.group(1)))
                .sum();
        return new Figures()
                .with(Figure.SECONDS, process.seconds())
                .with(Figure.CPU, process.cpuSeconds())
                .with(Figure.LOAD, load > 0 ? load : Double.NaN)
                .with(Figure.RATE_AFTER_LOAD, records / (process.seconds() - load))
                .with(Figure.STATE, process.stateBytes() / 1e6)
                .with(Figure.MEMORY, process.memoryBytes() / 1e6);
    }

    /** For a process that writes as it reads its input, and not before. */
    Figures withOutput(Footprint process, RowTopic.Arrivals output, long records) {
        return with(Figure.FIRST_OUTPUT, (output.firstMillis() - process.beganMillis()) / 1e3)
                .with(Figure.RATE_ONCE_LOADED, records * 1e3 / Math.max(1, output.lastMillis() - output.firstMillis()))
                .with(Figure.CPU_ONCE_LOADED, process.cpuSecondsSince(output.firstMillis()) * 1e6 / records);
    }

    Figures with(Figure figure, double value) {
        if (Double.isFinite(value)) {
            values.put(figure, value);
        }
        return this;
    }

    double get(Figure figure) {
        return values.getOrDefault(figure, Double.NaN);
    }

    static Figures median(List<Figures> runs) {
        Figures medians = new Figures();
        for (Figure figure : Figure.values()) {
            medians.with(
                    figure,
                    Quantiles.median()
                            .compute(runs.stream()
                                    .mapToDouble(run -> run.get(figure))
                                    .toArray()));
        }
        return medians;
    }

    /** This figure over the other's. */
    String ratio(Figure figure, Figures other) {
        return format("%.2f", get(figure) / other.get(figure));
    }

    String cells(Figure... figures) {
        return Stream.of(figures)
                .map(figure -> format(figure.pattern, get(figure)))
                .collect(Collectors.joining(" | "));
    }

    static String headings(Figure... figures) {
        return Stream.of(figures).map(figure -> figure.heading).collect(Collectors.joining(" | "));
    }

    private static String format(String pattern, double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, pattern, value);
    }

    @Override
    public String toString() {
        return values.keySet().stream()
                .map(figure -> figure.heading + " " + cells(figure))
                .collect(Collectors.joining("; "));
    }
}
