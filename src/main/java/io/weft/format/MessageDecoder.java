package io.weft.format;

/** Decodes values that are not tombstones, on any number of threads at once. */
public interface MessageDecoder {
    /** @throws BadValueException if the message is unreadable */
    Change decode(byte[] message);
}
