package io.weft.format.registry;

import com.google.common.primitives.Ints;
import io.weft.record.BadValueException;
import java.nio.ByteBuffer;

/** A zero byte, and then the id of the writer's schema in four bytes, high byte first. */
public final class ConfluentFrame {
    public static final int LENGTH = 5;

    /** Above the ids that registries give out, which in Confluent Cloud begin at 100,001. */
    private static final int LEAST_UNLIKELY_ID = 1 << 20;

    private ConfluentFrame() {}

    /** Whether a registry may have given out the id, so that bytes which begin with it may be framed. */
    public static boolean isLikelyId(int id) {
        return id > 0 && id < LEAST_UNLIKELY_ID;
    }

    public static byte[] of(int id) {
        return ByteBuffer.allocate(LENGTH).put((byte) 0).putInt(id).array();
    }

    /** The id that the message begins with, or 0 if it has no frame. Registries count from 1. */
    public static int idOf(byte[] message) {
        return message.length < LENGTH || message[0] != 0
                ? 0
                : Math.max(0, Ints.fromBytes(message[1], message[2], message[3], message[4]));
    }

    /** @throws BadValueException if the message has no frame */
    public static int requireId(byte[] message) {
        int id = idOf(message);
        if (id == 0) {
            throw new BadValueException("the bytes do not begin with Confluent's frame, a zero and the id of a schema."
                    + " If the topic is written without a registry, set 'framing: bare'");
        }
        return id;
    }
}
