package io.weft.store;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;

/** Maps, unmaps and syncs the files of a store. */
final class MappedFiles {
    /**
     * Java 17 has no public way to unmap a file. Left to the garbage collector, the replaced files of a store would keep
     * their disk space for hours.
     */
    private static final Supplier<MethodHandle> UNMAP = Suppliers.memoize(() -> {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            return MethodHandles.lookup()
                    .findVirtual(unsafe, "invokeCleaner", MethodType.methodType(void.class, ByteBuffer.class))
                    .bindTo(FieldUtils.readDeclaredStaticField(unsafe, "theUnsafe", true));
        } catch (ReflectiveOperationException absent) {
            throw new LinkageError("This Java cannot unmap a file", absent);
        }
    });

    private MappedFiles() {}

    /** @param size what the file must have */
    static MappedByteBuffer map(Path path, long size) {
        try (FileChannel file = FileChannel.open(path)) {
            if (file.size() != size) {
                throw StoreException.damaged(path, "it has " + file.size() + " bytes in place of " + size);
            }
            return file.map(FileChannel.MapMode.READ_ONLY, 0, size);
        } catch (NoSuchFileException missing) {
            throw StoreException.damaged(path, "it is missing");
        } catch (IOException failure) {
            throw StoreException.of(requireNonNull(path.getParent()), failure);
        }
    }

    /** A later read of the buffer would crash the process. */
    static void unmap(ByteBuffer mapped) {
        try {
            UNMAP.get().invokeExact(mapped);
        } catch (Throwable failure) {
            Throwables.throwIfUnchecked(failure);
            throw new IllegalStateException(failure);
        }
    }

    /** Returns once the file, or the folder's list of files, would outlast a power cut. */
    static void sync(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            file.force(true);
        }
    }
}
