package io.weft.record;

/** The type of a field or an expression. {@code toString} gives its SQL spelling. */
public sealed interface Type permits Type.Plain, Type.Decimal, Type.ArrayOf, Type.MapOf, RecordType {
    Type BOOLEAN = new Plain(Kind.BOOLEAN);
    Type INT = new Plain(Kind.INT);
    Type BIGINT = new Plain(Kind.BIGINT);
    Type REAL = new Plain(Kind.REAL);
    Type DOUBLE = new Plain(Kind.DOUBLE);
    Type VARCHAR = new Plain(Kind.VARCHAR);
    Type VARBINARY = new Plain(Kind.VARBINARY);
    Type DATE = new Plain(Kind.DATE);
    Type TIME = new Plain(Kind.TIME);
    Type TIMESTAMP = new Plain(Kind.TIMESTAMP);
    Type TIMESTAMPTZ = new Plain(Kind.TIMESTAMPTZ);
    Type INET = new Plain(Kind.INET);

    /** A decimal of no fixed precision or scale: each value keeps the digits that it came with. */
    Type DECIMAL = new Decimal(0, 0);

    Kind kind();

    /** A type that has no parameters. */
    record Plain(Kind kind) implements Type {
        @Override
        public String toString() {
            return kind.name();
        }
    }

    /** An exact number; a precision of 0 stands for {@link Type#DECIMAL}. */
    record Decimal(int precision, int scale) implements Type {
        /** The most digits of any decimal, on either side of the point. */
        public static final int MOST_DIGITS = 1000;

        public boolean isFixed() {
            return precision > 0;
        }

        @Override
        public Kind kind() {
            return Kind.DECIMAL;
        }

        @Override
        public String toString() {
            return isFixed() ? "DECIMAL(" + precision + "," + scale + ")" : "DECIMAL";
        }
    }

    record ArrayOf(Type element) implements Type {
        @Override
        public Kind kind() {
            return Kind.ARRAY;
        }

        @Override
        public String toString() {
            return "ARRAY<" + element + ">";
        }
    }

    record MapOf(Type value) implements Type {
        @Override
        public Kind kind() {
            return Kind.MAP;
        }

        @Override
        public String toString() {
            return "MAP<VARCHAR, " + value + ">";
        }
    }
}
