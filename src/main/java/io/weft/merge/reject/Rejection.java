package io.weft.merge.reject;

import io.weft.merge.count.RejectReason;
import io.weft.record.BadValueException;

/** Ends the work on one record, from however deep. It is routine, so it has no stack trace. */
public final class Rejection extends RuntimeException {
    private final RejectReason reason;

    public Rejection(RejectReason reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    public Rejection(RejectReason reason, String place, BadValueException failure) {
        this(reason, place + ": " + failure.getMessage());
    }

    public RejectReason reason() {
        return reason;
    }
}
