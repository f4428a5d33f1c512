package io.weft.bench;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** Times as bars, of which the first stands out. */
final class BarChart {
    private static final int LONGEST_BAR = 460;
    private static final int ROW = 32;
    private static final int TOP = 48;

    private BarChart() {}

    static String draw(String title, Map<String, Double> seconds) {
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="740" height="%d" font-family="sans-serif" font-size="14" fill="#1f2933">
                <rect width="100%%" height="100%%" rx="8" fill="#fff"/>
                <text x="16" y="28" font-weight="bold">%s</text>
                """.formatted(TOP + ROW * seconds.size() + 8, title));
        double longest = Collections.max(seconds.values());
        int top = TOP;
        for (Map.Entry<String, Double> bar : seconds.entrySet()) {
            long width = Math.round(LONGEST_BAR * bar.getValue() / longest);
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <text x="188" y="%1$d" text-anchor="end">%2$s</text>
                    <rect x="198" y="%3$d" width="%4$d" height="22" rx="3" fill="%5$s"/>
                    <text x="%6$d" y="%1$d">%7$.1f s</text>
                    """,
                    top + 16,
                    bar.getKey(),
                    top,
                    width,
                    top == TOP ? "#2563eb" : "#9aa5b1",
                    width + 206,
                    bar.getValue()));
            top += ROW;
        }
        return svg.append("</svg>\n").toString();
    }
}
