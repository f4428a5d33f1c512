package io.weft.format;

import io.weft.record.RawText;

/**
 * A value that is not null, left as the bytes that it has in its message. The decoder has checked it, and an encoder
 * with the same encoding for the field copies it as it is.
 *
 * @param textOffset where the UTF-8 begins, if the value is text
 */
@SuppressWarnings("ArrayRecordComponent") // A view of the message: a copy would defeat its purpose.
public record Verbatim(byte[] message, int offset, int length, int textOffset) implements RawText {
    @Override
    public int textLength() {
        return offset + length - textOffset;
    }
}
