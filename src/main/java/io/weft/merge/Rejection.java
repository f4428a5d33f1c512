package io.weft.merge;

import io.weft.metrics.RejectReason;
import io.weft.record.BadValueException;

/** Ends the work on one record, from however deep. It is routine, so it has no stack trace. */
final class Rejection extends RuntimeException {
    private final RejectReason reason;

    Rejection(RejectReason reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    Rejection(RejectReason reason, String place, BadValueException failure) {
        this(reason, place + ": " + failure.getMessage());
    }

    RejectReason reason() {
        return reason;
    }
}
