package io.weft.plan;

import io.weft.connector.jdbc.DatabaseSource;
import io.weft.connector.xref.Ids;
import io.weft.format.FileSource;
import io.weft.format.KeyDecoder;
import io.weft.format.MessageSettings;
import io.weft.format.MessageSource;
import io.weft.record.RecordType;
import io.weft.topology.Endpoint;
import java.util.List;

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

    record Jdbc(Endpoint.Jdbc endpoint, DatabaseSource rows) implements Source {
        @Override
        public RecordType type() {
            return rows.type();
        }
    }

    record File(Endpoint.File endpoint, FileSource rows) implements Source {
        @Override
        public RecordType type() {
            return rows.type();
        }
    }

    record Xref(String name) implements Source {
        @Override
        public RecordType type() {
            return Ids.TYPE;
        }
    }

    /**
     * @param type the number, and then the key's fields
     * @param restores whether it is matched on the number
     */
    record Sequence(Endpoint.Sequence endpoint, RecordType type, boolean restores) implements Source {
        public String name() {
            return endpoint.name();
        }

        public List<String> keyFields() {
            return type.names().subList(1, type.size());
        }
    }
}
