package io.weft.plan;

import io.weft.format.FileSource;
import io.weft.format.KeyDecoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.record.RecordType;
import io.weft.topology.Endpoint;

/** An endpoint that is read, with its fields known. */
public sealed interface Source {
    RecordType type();

    record Topic(Endpoint.Topic endpoint, MessageSource values, KeyDecoder keys) implements Source {
        @Override
        public RecordType type() {
            return values.type();
        }

        public String name() {
            return endpoint.name();
        }

        public boolean hasChangeEvents() {
            return endpoint.settings().envelope() != MessageSettings.Envelope.NONE;
        }
    }

    record File(Endpoint.File endpoint, FileSource rows) implements Source {
        @Override
        public RecordType type() {
            return rows.type();
        }
    }
}
