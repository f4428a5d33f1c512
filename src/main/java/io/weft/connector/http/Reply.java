package io.weft.connector.http;

/** What a call has ended with, once any outage is over. */
sealed interface Reply {
    /** The whole JSON, unpacked. It has not been parsed yet. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Json(byte[] bytes) implements Reply {}

    /** The status 404. */
    record NotFound() implements Reply {}

    /** The status 204. */
    record NoContent() implements Reply {}

    /** @param reason a sentence without its full stop, which quotes nothing of the reply */
    record Unusable(String reason) implements Reply {}
}
