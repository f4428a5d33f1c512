package io.weft.record;

/** Text that is still the valid UTF-8 of its message. A store copies it without making a {@link String} of it. */
public interface RawText {
    byte[] message();

    int textOffset();

    int textLength();
}
