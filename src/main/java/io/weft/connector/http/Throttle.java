package io.weft.connector.http;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Longs;
import io.weft.support.OutageException;
import io.weft.support.Retrier;
import java.net.http.HttpHeaders;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides when a call may start, for all workers of a reference together: by the rate limit, and by {@code Retry-After}. */
final class Throttle {
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    /** A longer wait is taken in steps, so that the worker keeps showing signs of life. */
    private static final long STEP_MILLIS = 2000;

    private final long intervalNanos;
    private final Retrier retrier;
    private long nextStart = System.nanoTime();
    private volatile @Nullable Pause pause;

    /** @param end by {@link System#nanoTime} */
    private record Pause(long end, OutageException cause) {}

    Throttle(Duration interval, Retrier retrier) {
        this.intervalNanos = interval.toNanos();
        this.retrier = retrier;
    }

    /** @throws OutageException while a pause has long to go, so that the pause shows and counts as the outage that it is */
    void awaitTurn() {
        do {
            Pause current = pause;
            if (current != null) {
                if (millisUntil(current.end()) > STEP_MILLIS) {
                    throw current.cause();
                }
                restUntil(current.end());
            }
            if (intervalNanos > 0) {
                restUntil(reserveStart());
            }
        } while (isPaused());
    }

    private boolean isPaused() {
        Pause current = pause;
        return current != null && millisUntil(current.end()) > 0;
    }

    /** Time in which no call was made is not saved up, so there is never a burst. */
    private synchronized long reserveStart() {
        long now = System.nanoTime();
        long start = nextStart - now > 0 ? nextStart : now;
        nextStart = start + intervalNanos;
        return start;
    }

    /** Holds back every call for as long as the reply's {@code Retry-After} asks, if it has one. */
    synchronized void obey(HttpHeaders reply, OutageException cause) {
        retryAfter(reply, Instant.now()).ifPresent(time -> {
            long end = System.nanoTime() + time.toNanos();
            Pause current = pause;
            if (current == null || end - current.end() > 0) {
                pause = new Pause(end, cause);
            }
        });
    }

    /** The header has a number of seconds or a date. A date is compared with the server's own clock, if the reply tells that. */
    static Optional<Duration> retryAfter(HttpHeaders reply, Instant now) {
        Optional<String> value = reply.firstValue("Retry-After");
        return value.map(Longs::tryParse)
                .map(Duration::ofSeconds)
                .or(() -> value.flatMap(Throttle::date)
                        .map(end -> Duration.between(
                                reply.firstValue("Date").flatMap(Throttle::date).orElse(now), end)))
                .filter(time -> !time.isNegative())
                .map(time -> Comparators.min(time, LONGEST_PAUSE));
    }

    private static Optional<Instant> date(String text) {
        try {
            return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
        } catch (DateTimeException noDate) {
            return Optional.empty();
        }
    }

    private void restUntil(long end) {
        for (long left = millisUntil(end); left > 0; left = millisUntil(end)) {
            retrier.cancellation().sleep(Math.min(left, STEP_MILLIS));
        }
    }

    /** Rounded up. */
    private static long millisUntil(long end) {
        return -Math.floorDiv(System.nanoTime() - end, TimeUnit.MILLISECONDS.toNanos(1));
    }
}
